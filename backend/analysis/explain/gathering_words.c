#include "backend/analysis/explain/gathering_words.h"

#include "backend/analysis/explain/party_words.h"

// "blocks 0, 1 and 3"
static void add_blocks(Text *text, const BlockSet *blocks, Dim3 grid_dim) {
  enum { MOST_RUNS = 3 };
  if (blocks->runs.count > MOST_RUNS) {
    text_printf(text, "%s blocks", with_commas(blocks->count).text);
    return;
  }
  text_printf(text, "block%s ", plural(blocks->count));
  const char *comma = grid_dim.y * grid_dim.z > 1 ? "; " : ", ";
  VEC_EACH (run, blocks->runs) {
    const bool is_last = run == blocks->runs.items + blocks->runs.count - 1,
               is_pair = run->end - run->first == 2;
    if (run != blocks->runs.items) text_add(text, is_last && !is_pair ? " and " : comma);
    text_add(text, dim3_label(dim3_unflatten(run->first, grid_dim), grid_dim).text);
    if (run->end - run->first == 1) continue;
    if (is_pair) text_add(text, is_last ? " and " : comma);
    text_printf(text, "%s%s", is_pair ? "" : " to ",
                dim3_label(dim3_unflatten(run->end - 1, grid_dim), grid_dim).text);
  }
}

static void add_absentees(Text *text, const Gathering *gathering) {
  const Dim3 grid_dim = gathering->scene->grid->grid_dim;
  text_add(text, " for ");
  if (gathering->elsewhere.count) {
    add_blocks(text, &gathering->elsewhere, grid_dim);
    text_printf(text, ", which %s stuck elsewhere", gathering->elsewhere.count == 1 ? "is" : "are");
  } else if (gathering->exited.count) {
    add_blocks(text, &gathering->exited, grid_dim);
    text_printf(text, ", which %s exited", gathering->exited.count == 1 ? "has" : "have");
  } else {
    add_blocks(text, &gathering->unstarted, grid_dim);
    text_add(text, ", which probably cannot start, since the GPU is full");
  }
}

void add_gathering(Text *text, Inquiry *inquiry, const Gathering *gathering) {
  const Party *spinner = gathering->spinner;
  if (gathering->is_grid_barrier) {
    add_blocks(text, &gathering->waiting, gathering->scene->grid->grid_dim);
    text_printf(text, " wait%s at the grid barrier", gathering->waiting.count == 1 ? "s" : "");
    add_party_place(text, inquiry, spinner);
    add_absentees(text, gathering);
  } else {
    text_printf(text, "%s threads in %s blocks spin", with_commas(gathering->threads).text,
                with_commas(gathering->waiting.count).text);
    add_party_place(text, inquiry, spinner);
    text_add(text, spinner->outlook.is_lock ? " for the lock " : " reading ");
    add_polled(text, inquiry, spinner);
    if (spinner->outlook.is_lock && gathering->exited.count && !gathering->elsewhere.count)
      text_add(text, ", which a block that has exited probably kept");
  }
  text_add(text, ".");
}

void add_gathering_remark(Text *text, const Gathering *gathering) {
  const Dim3 grid_dim = gathering->scene->grid->grid_dim;
  const bool are_exited_told = gathering->is_grid_barrier && !gathering->elsewhere.count;
  if (gathering->exited.count && !are_exited_told) {
    add_blocks(text, &gathering->exited, grid_dim);
    text_printf(text, " %s exited. ", gathering->exited.count == 1 ? "has" : "have");
  }
  if (gathering->unstarted.count)
    text_printf(text, "The GPU has room for %s of the %s blocks, and the rest start only as those end. ",
                with_commas(gathering->waiting.count + gathering->elsewhere.count).text,
                with_commas(dim3_volume(grid_dim)).text);
  if (!gathering->is_grid_barrier && gathering->spinner->outlook.is_lock && !gathering->elsewhere.count)
    text_add(text,
             "A lock does not say who has it: look for a way past its release, and at its first value. ");
  if (text->length) text_truncate(text, text->length - 1);
}
