id: note-papers
description: Replace the notes that papers-to-post reads.
hidden: true

config: { notes: [], outputDir: .tmp }

steps:
  - write:
      path: ${PAWL_PROJECT}/workflows/{{ config.outputDir }}/unfinished/papers.json
      json: "{{ config.notes }}"
