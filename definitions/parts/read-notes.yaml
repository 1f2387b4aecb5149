id: read-notes
description: What earlier runs noted in a file under workflows/, as a JSON list or one map a line (the last 500).
hidden: true

config: { file: "" }

steps:
  # Makes the file if it is missing, so that any failure to read it is a real one.
  - write: { path: "${PAWL_PROJECT}/workflows/{{ config.file }}", text: "", append: true }
  - id: file
    read: { path: "${PAWL_PROJECT}/workflows/{{ config.file }}" }
    onError:
      - { if: "{{ !run.dryRun }}", fail: "{{ error.message }}" }
  - if: "{{ type(steps.file.?json) == 'list' }}"
    return: "{{ steps.file.json }}"
  - id: parsed
    set:
      notes: >-
        {{ steps.file.?text.orValue('').split('\n').slice(-500).filter(line, line.trim() != '').map(line, fromJson(line)) }}
    onError:
      - fail: "workflows/{{ config.file }} is not JSON. Mend it, or delete the file: {{ error.message }}"
  - return: "{{ steps.parsed.notes }}"
