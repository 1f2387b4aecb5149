id: hf-list-papers
description: One day's papers from HuggingFace's API, best-voted first. Yields {date, source, papers}.
hidden: true

config:
  url: https://huggingface.co
  thumbnails: https://cdn-thumbnails.huggingface.co
  date: ""
  minUpvotes: 0
  abstractMaxChars: 200

practice:
  url: ${PRACTICE_HUGGINGFACE}
  thumbnails: ${PRACTICE_HUGGINGFACE}

steps:
  # Without a date the API mixes days, so this only finds out which is the latest.
  - id: recent
    if: "{{ config.date == '' }}"
    http: { url: "{{ config.url }}/api/daily_papers", expect: { contentType: application/json } }
  - if: "{{ steps.recent.?json == [] }}"
    fail: HuggingFace lists no recent papers at all, so its API may have changed.
  - set:
      date: >-
        {{ config.date != '' ? config.date
           : steps.recent.json.map(entry, entry.paper.submittedOnDailyAt.substring(0, 10)).sort().last() }}

  - id: day
    http:
      url: "{{ config.url }}/api/daily_papers"
      query: { date: "{{ vars.date }}", limit: 100 }
      expect: { contentType: application/json }

  - id: papers
    each: >-
      {{ steps.day.json.map(entry, entry.paper).filter(p, p.upvotes >= config.minUpvotes).sortBy(p, -p.upvotes) }}
    as: paper
    steps:
      - set:
          title: "{{ paper.title.split('\\n').map(line, line.trim()).join(' ') }}"
          summary: "{{ paper.?summary.orValue('').split('\\n').map(line, line.trim()).join(' ').trim() }}"
      # A sentence ends after a whole word and ahead of a capital, which leaves out "3.5" and "e.g.".
      - set:
          sentences: >-
            {{ vars.summary.truncate(config.abstractMaxChars + 2)
                 .capture(r'^(.*(?:\pL{3}|[)%])[.!?]) \p{Lu}').orValue('') }}
      - return:
          rank: "{{ index + 1 }}"
          title: "{{ vars.title }}"
          arxivId: "{{ paper.id }}"
          link: https://huggingface.co/papers/{{ paper.id }}
          upvotes: "{{ paper.upvotes }}"
          thumbnail: null
          thumbnailUrl: "{{ config.thumbnails }}/social-thumbnails/papers/{{ urlEncode(paper.id) }}.png"
          abstract: >-
            {{ vars.summary == '' ? vars.title
               : size(vars.summary) > config.abstractMaxChars && size(vars.sentences) > config.abstractMaxChars / 2
               ? vars.sentences
               : vars.summary.truncate(config.abstractMaxChars, '...') }}

result:
  date: "{{ vars.date }}"
  source: "{{ config.url }}/papers/date/{{ vars.date }}"
  papers: "{{ steps.papers }}"
