// The caller's side of a session.
#include "backend/session/session.h"
#include "tests/support/job.h"

static bool is_woken(const Session *session) {
  return poll(&(struct pollfd){session_wake_descriptor(session), POLLIN, 0}, 1, 0) == 1;
}

TEST(a_flood_of_replies_comes_in_turns_and_none_is_lost) {
  enum { COMMANDS = 1000 };
  Session *session = session_create(&(SessionConfig){.core = CORE("partial_warp")});
  for (int at = 0; at < COMMANDS; at++) session_command(session, format("print %d", at), FROM_SCRIPT);
  int answered = 0;
  while (answered < COMMANDS) {
    // They pile up while the worker is busy.
    AWAIT(is_woken(session) && !session_activity(session).name);
    session_clear_wake(session);
    int taken = 0;
    for (Reply reply; session_take_reply(session, &reply); reply_deinit(&reply), taken++)
      if (reply.kind == REPLY_COMMAND) assert_string_equal(reply.command, format("print %d", answered++));
    assert_in_range(taken, 0, 256);
  }
  free(session_destroy(session, ENDING_QUIT, 30000).words);
}

RUN_TESTS(T(a_flood_of_replies_comes_in_turns_and_none_is_lost))
