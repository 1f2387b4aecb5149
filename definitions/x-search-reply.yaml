id: x-search-reply
name: Search X and reply
description: Have a model draft a reply to each new post for a search, and send those that you approve.
platform: x
# schedule: hourly # lets `pawl schedule apply` run it for you

config:
  searchQuery: ai agent
  maxPosts: 5
  xUsername: "" # if set, nothing is posted from any other account
  replySystemPrompt: >-
    You reply to posts on X as a curious engineer. Write one or two sentences, under 200 characters, that add to what
    the post says. Use the language of the post, and no hashtags or emoji.
  maxTokens: 4096 # a model's reasoning counts too
  approve: true
  outputDir: .tmp # under workflows/

practice:
  xUsername: example_user
  outputDir: .tmp/practice

steps:
  - id: found
    call: x-search
    with: { query: "{{ config.searchQuery }}", max: "{{ config.maxPosts * 4 }}" }

  - id: queue
    call: posts-to-answer
    with: { found: "{{ steps.found }}", file: "{{ config.outputDir }}/unfinished/x-replies.jsonl" }

  - id: posts
    each: "{{ steps.queue }}"
    as: post
    # By id, since the address changes when the author takes a new handle.
    dedup: { store: replied-posts, key: "{{ post.id }}" }
    limit: "{{ config.maxPosts }}"
    steps:
      - id: draft
        call: draft-reply
        with:
          post: { url: "{{ post.url }}", author: "@{{ post.author }}", text: "{{ post.text.truncate(1000) }}" }
          system: "{{ config.replySystemPrompt }}"
          maxTokens: "{{ config.maxTokens }}"
          maxLength: 280
          approve: "{{ config.approve }}"
      - id: reply
        call: x-reply
        with: { to: "{{ post.url }}", text: "{{ steps.draft.text }}", account: "{{ config.xUsername }}" }
      - return:
          replied: "{{ steps.reply.url != null }}"
          replyText: "{{ steps.draft.text.truncate(100) }}"
          replyUrl: "{{ steps.reply.url }}"

  # Worked out afterwards, since items that set a variable would have to be approved in order.
  - set:
      drafted: >-
        {{ items.posts.filter(i, i.status in ['done', 'unknown'] || i.status == 'deferred' && i.error != null
             || i.status == 'failed' && i.error.matches(r'^Step "posts\[\d+\]\.reply')).map(i, i.key) }}

  # A search soon stops showing a post, and its approved text would then never be sent.
  - set:
      unsent: >-
        {{ items.posts.filter(i, i.status == 'unknown'
             || config.approve && i.status in ['failed', 'deferred'] && i.key in vars.drafted).map(i, i.item) }}
  - if: "{{ size(vars.unsent) > 0 }}"
    write:
      path: ${PAWL_PROJECT}/workflows/{{ config.outputDir }}/unfinished/x-replies.jsonl
      json: { at: "{{ run.startedAt }}", posts: "{{ vars.unsent }}" }
      append: true

  - id: summary
    call: summarise-steps
    with:
      stages:
        - { step: search, done: "{{ size(steps.found) }}" }
        - {
            step: read_posts,
            done: "{{ size(items.posts.filter(i, i.key in vars.drafted || i.status in ['failed', 'rejected'])) }}",
          }
        - step: generate_replies
          done: "{{ size(items.posts.filter(i, i.key in vars.drafted || i.status == 'rejected')) }}"
          failed: "{{ size(items.posts.filter(i, i.status in ['failed', 'unknown'] && !(i.key in vars.drafted))) }}"
        - step: post_replies
          done: "{{ size(steps.posts.filter(p, p.replied)) }}"
          failed: "{{ size(items.posts.filter(i, i.status in ['failed', 'unknown'] && i.key in vars.drafted)) }}"

result:
  stepsCompleted: "{{ steps.summary.stepsCompleted }}"
  stepsTotal: "{{ steps.summary.stepsTotal }}"
  steps: "{{ steps.summary.steps }}"
  searchQuery: "{{ config.searchQuery }}"
  read: "{{ size(steps.found) }}"
  replied: "{{ size(steps.posts.filter(p, p.?replied == true)) }}"
  skipped: "{{ size(items.posts.filter(i, i.status in ['duplicate', 'rejected'])) }}"
  failed: "{{ size(items.posts.filter(i, i.status == 'failed')) }}"
  unknown: "{{ size(items.posts.filter(i, i.status == 'unknown')) }}"
  deferred: "{{ size(items.posts.filter(i, i.status == 'deferred')) }}"
  posts: >-
    {{ items.posts.filter(i, i.status != 'deferred').map(i, merge(
         {'url': i.item.url, 'replied': false, 'skippedDedup': i.status == 'duplicate', 'replyText': null},
         i.value)) }}
