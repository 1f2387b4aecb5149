id: hf-papers-to-x
name: HuggingFace papers to X
description: Post each of the day's best-voted papers once, with its thumbnail, and reply with its link.
platform: x
schedule: daily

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

  - id: papers
    each: "{{ steps.day.papers }}"
    as: paper
    dedup: { store: posted-papers, key: "{{ paper.arxivId }}" }
    limit: "{{ config.maxPapers }}"
    steps:
      - id: thumbnail
        call: hf-save-thumbnail
        with: { paper: "{{ paper }}", date: "{{ steps.day.date }}", outputDir: "{{ config.outputDir }}" }
      - id: thread
        call: paper-thread
        with:
          title: "{{ paper.title }}"
          abstract: "{{ paper.abstract }}"
          upvotes: "{{ paper.upvotes }}"
          link: "{{ paper.link }}"
          image: "{{ steps.thumbnail.?path }}"
          account: "{{ config.xUsername }}"
      - return: "{{ merge(steps.thread, {'thumbnail': steps.thumbnail.?name}) }}"

  - id: report
    set:
      papers: >-
        {{ items.papers.filter(i, i.status != 'deferred').map(i, merge(
             i.item,
             {'posted': false, 'replied': false, 'postUrl': null, 'skippedDedup': i.status == 'duplicate'},
             i.value)) }}

  - call: hf-save-papers
    with: { day: "{{ steps.day }}", papers: "{{ steps.report.papers }}", outputDir: "{{ config.outputDir }}" }

result:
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
