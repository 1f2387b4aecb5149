id: papers-to-post
description: A day's papers and those that earlier runs left, in order, each as {paper, date, since, owed, failures}.
hidden: true

config: { day: {}, minUpvotes: 0, outputDir: .tmp }

steps:
  - id: left
    call: read-notes
    with: { file: "{{ config.outputDir }}/unfinished/papers.json" }

  - set:
      listed: >-
        {{ config.day.papers.map(paper,
             {'paper': paper, 'date': config.day.date, 'since': run.startedAt, 'owed': false, 'failures': 0}) }}
      # These keep the text that they had, upvotes and all, or a check would not know an unclear post again.
      owed: "{{ steps.left.filter(note, note.owed) }}"
      spare: >-
        {{ steps.left.filter(note, !note.owed && note.paper.upvotes >= config.minUpvotes
             && note.since > addDate(run.startedAt, -7, 'days')) }}

  - return: "{{ (vars.owed + vars.listed + vars.spare).uniqueBy(note, note.paper.arxivId) }}"
