// Starts the model GPU of tests/model, and has every program from here on use it.
#pragma once

// The first call starts it. It dies with the test.
void model_start(void);
// It has found nothing wrong with the code that it has run.
void assert_model_is_content(void);
