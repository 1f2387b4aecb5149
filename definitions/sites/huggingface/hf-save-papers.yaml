id: hf-save-papers
description: Write a day's papers.json, beside its thumbnails.
hidden: true

config: { day: {}, papers: [], outputDir: .tmp }

steps:
  - write:
      path: ${PAWL_PROJECT}/workflows/{{ config.outputDir }}/hf-{{ config.day.date }}/papers.json
      json:
        date: "{{ config.day.date }}"
        source: "{{ config.day.source }}"
        fetchedAt: "{{ run.startedAt }}"
        totalPapers: "{{ size(config.papers) }}"
        papers: "{{ config.papers }}"
