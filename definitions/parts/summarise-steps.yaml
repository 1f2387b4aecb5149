id: summarise-steps
description: Turn counts into the {steps, stepsCompleted, stepsTotal} of a LocoAgent summary.
hidden: true

config:
  stages: [] # each {step, done, failed?}, counting items

steps:
  - id: list
    set:
      steps: >-
        {{ config.stages.map(stage, {
             'step': stage.step,
             'status': stage.?failed > 0 ? 'failed' : stage.done > 0 || stage == config.stages[0] ? 'success' : 'skipped',
             'detail': string(stage.done) + ' done' + (stage.?failed > 0 ? ', ' + string(stage.failed) + ' failed' : '')}) }}

result:
  steps: "{{ steps.list.steps }}"
  stepsCompleted: "{{ size(steps.list.steps.filter(step, step.status == 'success')) }}"
  stepsTotal: "{{ size(config.stages) }}"
