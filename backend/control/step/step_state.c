#include "backend/control/step/step_state.h"

void step_forget_steppers(Step *step) {
  VEC_EACH (stepper, step->steppers) VEC_FREE(stepper->goal.instances);
  VEC_FREE(step->steppers);
}

void step_destroy(Step *step) {
  if (!step) return;
  step_forget_steppers(step);
  step_until_deinit(&step->until);
  VEC_FREE(step->targets);
  VEC_FREE(step->traps);
  free(step->hit_doubt);
  free(step);
}

const Traps *step_traps(const Step *step) {
  static const Traps none;
  return step ? &step->traps : &none;
}
