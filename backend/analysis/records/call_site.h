// The user's line behind a recorded launch, allocation or free.
#pragma once

#include "backend/analysis/records/records.h"

typedef enum {
  SITE_DIRECT,
  SITE_COMPILED,         // the line calls a function that torch.compile has rewritten
  SITE_BACKWARD,         // it calls backward(), whose kernels come from another thread
  SITE_BEFORE_BACKWARD,  // the same, but the line is only the last that used the GPU before
  SITE_BEFORE,           // the thread runs no Python, and the line is the last of another thread's
} SiteKind;

typedef struct {
  SiteKind kind;
  const HostFrame *frame;     // NULL if the stack is lost or says nothing; it may have a function and no line
  const HostFrame *caller;    // the user's next line further out, or NULL
  const HostFrame *compiled;  // the function that has been rewritten, or NULL
} CallSite;

bool recorded_frame_is_own(const Sources *sources, const HostFrame *frame);
CallSite call_site(const Sources *sources, const RecordedEvent *event);
bool call_sites_agree(CallSite a, CallSite b);
// Whether the line itself is what led to the event.
static inline bool call_site_is_cause(CallSite site) {
  return site.frame && site.kind < SITE_BEFORE_BACKWARD;
}
// "train.py:12", or "main" for code with no lines.
void call_site_add_place(Text *text, const HostFrame *frame);
// "at train.py:12", "in main", "by backward() at train.py:12", and so on.
void call_site_add_phrase(Text *text, CallSite site);
// The line without its indentation and its comment; NULL if it cannot be read. The caller frees it.
char *call_site_code(Sources *sources, const HostFrame *frame);
