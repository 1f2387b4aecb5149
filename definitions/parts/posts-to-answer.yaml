id: posts-to-answer
description: The posts whose approved answers earlier runs did not get out, and then those that were found.
hidden: true

config: { found: [], file: "" }

steps:
  - { id: left, call: read-notes, with: { file: "{{ config.file }}" } }
  # An approval lasts 7 days. Posts that have been dealt with since are left to `dedup`.
  - set:
      owed: "{{ steps.left.filter(note, note.at > addDate(run.startedAt, -7, 'days')).map(note, note.posts).flatten() }}"
  - return: >-
      {{ (vars.owed.map(post, config.found.filter(seen, seen.id == post.id).first().orValue(post)) + config.found)
           .uniqueBy(post, post.id) }}
