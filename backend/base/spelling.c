#include "backend/base/spelling.h"

#include <ctype.h>

enum { LONGEST = sizeof(Label) - 1 };

static bool same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

// A slip is a letter that is missing, extra, wrong, or swapped with its neighbour.
static size_t count_slips(const char *a, size_t a_length, const char *b, size_t b_length) {
  size_t slips[LONGEST + 1][LONGEST + 1] = {{0}};
  for (size_t i = 0; i <= a_length; i++) {
    for (size_t j = 0; j <= b_length; j++) {
      size_t least = i + j;
      if (i && j) {
        const size_t with_gap = MIN(slips[i - 1][j], slips[i][j - 1]) + 1,
                     with_change = slips[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
        least = MIN(with_gap, with_change);
      }
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        least = MIN(least, slips[i - 2][j - 2] + 1);
      slips[i][j] = least;
    }
  }
  return slips[a_length][b_length];
}

void guess_offer(Guess *guess, const char *word) {
  const size_t typed = strlen(guess->typed), length = strlen(word);
  if (!typed || typed > LONGEST || length > LONGEST) return;
  // A word that was cut short, or that ran on, is a worse guess than one with a slip.
  const size_t common = MIN(typed, length), allowed = typed < 3 ? 0 : typed < 6 ? 1 : 2;
  size_t slips = count_slips(guess->typed, typed, word, length);
  if (slips > allowed && (common < 4 || count_slips(guess->typed, common, word, common))) return;
  slips = MIN(slips, allowed + 1);
  if (*guess->best.text && slips >= guess->slips) return;
  guess->best = label_format("%s", word);
  guess->slips = slips;
}
