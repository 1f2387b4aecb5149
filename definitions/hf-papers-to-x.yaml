id: hf-papers-to-x
name: HuggingFace papers to X
description: Post each of the day's best-voted papers once, with its thumbnail, and reply with its link.
platform: x
# schedule: daily # lets `pawl schedule apply` and `pawl run-due` run it for you

config:
  maxPapers: 5
  minUpvotes: 5
  abstractMaxChars: 150
  xUsername: "" # if set, nothing is posted from any other account
  hfDate: "" # YYYY-MM-DD; empty for the latest list
  outputDir: .tmp # under workflows/

practice:
  xUsername: example_user
  outputDir: .tmp/practice

steps:
  - id: day
    call: hf-list-papers
    with:
      date: "{{ config.hfDate }}"
      minUpvotes: "{{ config.minUpvotes }}"
      abstractMaxChars: "{{ config.abstractMaxChars }}"

  - id: queue
    call: papers-to-post
    with: { day: "{{ steps.day }}", minUpvotes: "{{ config.minUpvotes }}", outputDir: "{{ config.outputDir }}" }

  # If this run is stopped, the next one finishes its work.
  - call: note-papers
    with:
      notes: "{{ steps.queue.map(note, merge(note, {'owed': note.owed || note.date == steps.day.date})) }}"
      outputDir: "{{ config.outputDir }}"

  # An item that ends unknown or deferred has no value, though its post may be live. So each notes how far it got.
  - set: { begun: [], reached: {} }

  - id: papers
    each: "{{ steps.queue.map(note, note.paper) }}"
    as: paper
    dedup: { store: posted-papers, key: "{{ paper.arxivId }}" }
    limit: "{{ config.maxPapers }}"
    steps:
      - set: { begun: "{{ vars.begun + [paper.arxivId] }}" }
      - id: thumbnail
        call: hf-save-thumbnail
        with: { paper: "{{ paper }}", date: "{{ steps.queue[index].date }}", outputDir: "{{ config.outputDir }}" }
      - id: post
        call: paper-post
        with:
          title: "{{ paper.title }}"
          abstract: "{{ paper.abstract }}"
          upvotes: "{{ paper.upvotes }}"
          image: "{{ steps.thumbnail.?path }}"
          account: "{{ config.xUsername }}"
      - set:
          reached: "{{ merge(vars.reached, {paper.arxivId: merge(steps.post, {'thumbnail': steps.thumbnail.?name})}) }}"
      - id: link
        call: paper-link
        with: { postUrl: "{{ steps.post.postUrl }}", link: "{{ paper.link }}", account: "{{ config.xUsername }}" }

  # Owed are the papers that had one of this run's places, and did not finish. One that keeps failing gives up its place.
  - set:
      places: "{{ items.papers.filter(i, !(i.status in ['duplicate', 'unknown'])).take(config.maxPapers).map(i, i.key) }}"
      unfinished: >-
        {{ range(size(steps.queue)).map(n, merge(items.papers[n], {'note': steps.queue[n]}))
             .filter(i, i.status != 'duplicate' && i.value.?replied != true)
             .map(i, merge(i, {'failures': i.note.failures + (i.status in ['failed', 'done'] ? 1 : 0)})) }}
  - call: note-papers
    with:
      notes: >-
        {{ vars.unfinished.map(i, merge(i.note, {
             'failures': i.failures,
             'owed': i.status == 'unknown' || i.failures < 3 && i.key in vars.places + vars.begun})) }}
      outputDir: "{{ config.outputDir }}"

  - id: report
    set:
      papers: >-
        {{ items.papers.filter(i, i.status != 'deferred' || i.key in vars.reached).map(i, merge(
             i.item,
             {'posted': false, 'replied': false, 'postUrl': null, 'skippedDedup': i.status == 'duplicate'},
             vars.reached[?i.key],
             i.value)) }}

  - call: hf-save-papers
    with:
      day: "{{ steps.day }}"
      papers: >-
        {{ steps.day.papers.map(listed, steps.report.papers.filter(p, p.arxivId == listed.arxivId)).flatten() }}
      outputDir: "{{ config.outputDir }}"

  - id: summary
    call: summarise-steps
    with:
      stages:
        - { step: fetch_list, done: "{{ size(steps.day.papers) }}" }
        - { step: fetch_abstracts, done: "{{ size(steps.report.papers.filter(p, !p.skippedDedup)) }}" }
        - { step: download_thumbnails, done: "{{ size(steps.report.papers.filter(p, p.thumbnail != null)) }}" }
        - step: post_to_x
          done: "{{ size(steps.report.papers.filter(p, p.posted || p.replied)) }}"
          failed: "{{ size(items.papers.filter(i, i.status in ['failed', 'unknown'])) }}"

result:
  stepsCompleted: "{{ steps.summary.stepsCompleted }}"
  stepsTotal: "{{ steps.summary.stepsTotal }}"
  steps: "{{ steps.summary.steps }}"
  hfDate: "{{ steps.day.date }}"
  posted: "{{ size(steps.report.papers.filter(p, p.posted)) }}"
  skipped: "{{ size(items.papers.filter(i, i.status == 'duplicate')) }}"
  failed: "{{ size(items.papers.filter(i, i.status == 'failed')) }}"
  unknown: "{{ size(items.papers.filter(i, i.status == 'unknown')) }}"
  deferred: "{{ size(items.papers.filter(i, i.status == 'deferred')) }}"
  papers: >-
    {{ steps.report.papers.map(p, {
         'title': p.title, 'arxivId': p.arxivId, 'upvotes': p.upvotes,
         'posted': p.posted, 'replied': p.replied, 'skippedDedup': p.skippedDedup, 'postUrl': p.postUrl}) }}
