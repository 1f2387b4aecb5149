id: linkedin-search-reply
name: Search LinkedIn and comment
description: Have a model draft a comment on each new post for a search, and send those that you approve.
platform: linkedin
# schedule: daily # lets `pawl schedule apply` and `pawl run-due` run it for you

config:
  searchQuery: llm
  maxPosts: 5
  commentSystemPrompt: >-
    You comment on LinkedIn posts as a thoughtful engineer. Write two to four sentences, under 500 characters, that add
    to what the post says. Use the language of the post, and no hashtags or emoji.
  maxTokens: 4096 # a model's reasoning counts too
  approve: true
  outputDir: .tmp # under workflows/

practice:
  outputDir: .tmp/practice

steps:
  - id: found
    call: linkedin-search
    with: { query: "{{ config.searchQuery }}", max: "{{ config.maxPosts * 2 }}" }

  - id: queue
    call: posts-to-answer
    with: { found: "{{ steps.found }}", file: "{{ config.outputDir }}/unfinished/linkedin-comments.jsonl" }

  - id: posts
    each: "{{ steps.queue }}"
    as: post
    dedup: { store: linkedin-commented-posts, key: "{{ post.id }}" }
    limit: "{{ config.maxPosts }}"
    steps:
      - id: page
        call: linkedin-read-post
        with: { url: "{{ post.url }}" }
      - if: "{{ steps.page.commentsOff }}"
        return: { skipped: Comments are turned off. }
      - if: "{{ steps.page.text == '' }}"
        fail: No text was found in {{ post.url }}. If it has some, correct selectors.text in config/linkedin-site.json.
      - id: draft
        call: draft-reply
        with:
          post: { url: "{{ post.url }}", author: "{{ post.author }}", text: "{{ steps.page.text.truncate(1500) }}" }
          system: "{{ config.commentSystemPrompt }}"
          maxTokens: "{{ config.maxTokens }}"
          maxLength: 1000
          approve: "{{ config.approve }}"
      - id: comment
        call: linkedin-comment
        with: { url: "{{ post.url }}", text: "{{ steps.draft.text }}" }
      - return:
          commented: "{{ steps.comment.url != null }}"
          commentText: "{{ steps.draft.text.truncate(100) }}"
          commentUrl: "{{ steps.comment.url }}"

  # Worked out afterwards, since items that set a variable would have to be approved in order.
  - set:
      drafted: >-
        {{ items.posts.filter(i, has(i.value.commented) || i.status == 'unknown'
             || i.status == 'deferred' && i.error != null
             || i.status == 'failed' && i.error.matches(r'^Step "posts\[\d+\]\.comment')).map(i, i.key) }}
  - set:
      read: >-
        {{ items.posts.filter(i, i.key in vars.drafted || i.status == 'rejected'
             || i.status == 'failed' && i.error.matches(r'^Step "posts\[\d+\]\.draft')).map(i, i.key) }}

  # A search soon stops showing a post, and its approved text would then never be sent.
  - set:
      unsent: >-
        {{ items.posts.filter(i, i.status == 'unknown'
             || config.approve && i.status in ['failed', 'deferred'] && i.key in vars.drafted).map(i, i.item) }}
  - if: "{{ size(vars.unsent) > 0 }}"
    write:
      path: ${PAWL_PROJECT}/workflows/{{ config.outputDir }}/unfinished/linkedin-comments.jsonl
      json: { at: "{{ run.startedAt }}", posts: "{{ vars.unsent }}" }
      append: true

  - id: summary
    call: summarise-steps
    with:
      stages:
        - { step: search, done: "{{ size(steps.found) }}" }
        - step: read_posts
          done: "{{ size(vars.read) }}"
          failed: "{{ size(items.posts.filter(i, i.status in ['failed', 'unknown'] && !(i.key in vars.read))) }}"
        - step: generate_comments
          done: "{{ size(items.posts.filter(i, i.key in vars.drafted || i.status == 'rejected')) }}"
          failed: "{{ size(items.posts.filter(i, i.status in ['failed', 'unknown'] && i.key in vars.read && !(i.key in vars.drafted))) }}"
        - step: post_comments
          done: "{{ size(steps.posts.filter(p, p.?commented == true)) }}"
          failed: "{{ size(items.posts.filter(i, i.status in ['failed', 'unknown'] && i.key in vars.drafted)) }}"

result:
  stepsCompleted: "{{ steps.summary.stepsCompleted }}"
  stepsTotal: "{{ steps.summary.stepsTotal }}"
  steps: "{{ steps.summary.steps }}"
  searchQuery: "{{ config.searchQuery }}"
  commented: "{{ size(steps.posts.filter(p, p.?commented == true)) }}"
  skipped: "{{ size(items.posts.filter(i, i.status in ['duplicate', 'rejected'] || has(i.value.skipped))) }}"
  failed: "{{ size(items.posts.filter(i, i.status == 'failed')) }}"
  unknown: "{{ size(items.posts.filter(i, i.status == 'unknown')) }}"
  deferred: "{{ size(items.posts.filter(i, i.status == 'deferred')) }}"
  posts: >-
    {{ items.posts.filter(i, i.status != 'deferred').map(i, merge(
         {'url': i.item.url, 'author': i.item.author, 'commented': false, 'skippedDedup': i.status == 'duplicate',
          'commentText': null},
         i.value)) }}
