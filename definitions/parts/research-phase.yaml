id: research-phase
description: Have an agent do one task, and repeat it until its SymPy script and all the earlier ones exit 0.
hidden: true

config:
  folder: research
  task: ""
  check: "" # the script's name
  attempts: 3

steps:
  - set: { attempt: 1, feedback: "" }

  - id: work
    agent:
      cwd: "{{ config.folder }}"
      tools: [read, write, list, search, shell]
      system: >-
        You research the question in question.md, and build on the other files in this folder. When a check disagrees
        with you, correct your work and do not weaken the check.
      prompt: |-
        {{ config.task }}
        Write checks/{{ config.check }}.py, which verifies your results with SymPy and exits non-zero on any mismatch.
        {{ vars.feedback }}

  # pawl runs the scripts itself, so the agent's word counts for nothing here.
  - id: gate
    shell: |
      test -s "checks/$CHECK.py" || { echo "checks/$CHECK.py is missing or empty" >&2; exit 1; }
      for script in checks/*.py; do
        python3 "$script" || { echo "$script failed" >&2; exit 1; }
      done
    cwd: "{{ config.folder }}"
    env: { CHECK: "{{ config.check }}" }
    idempotent: true
    onError:
      - if: "{{ vars.attempt >= config.attempts }}"
        fail: "The {{ config.check }} gate is still shut after {{ vars.attempt }} attempts: {{ error.message }}"
      - set: { attempt: "{{ vars.attempt + 1 }}", feedback: "The last attempt did not pass: {{ error.message }}" }
      - goto: work

result: { attempts: "{{ vars.attempt }}" }
