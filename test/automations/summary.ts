/** A run's `output.steps` as one line. */
export const stepsOf = ({ steps, stepsCompleted, stepsTotal }) =>
  `${stepsCompleted}/${stepsTotal}: ${steps.map(({ step, status }) => `${step} ${status}`).join(', ')}`;
