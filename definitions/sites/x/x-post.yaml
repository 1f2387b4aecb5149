id: x-post
description: Post on X, once. Yields the receipt {url, runId}, the permalink and the run that got it.
hidden: true
platform: x

config:
  text: ""
  image: null # an absolute path
  replyTo: null # a post's permalink
  account: "" # if set, the handle that must be logged in
  rate: posts # one of x-site's rates

steps:
  - if: "{{ config.text.trim() == '' || config.text.weightedLength() > 280 }}"
    fail: X takes 1 to 280 characters, and counts this text as {{ config.text.trim().weightedLength() }}.

  - { id: x, call: x-site }

  - id: send
    browser:
      - open: "{{ config.replyTo.orValue(steps.x.url + '/home') }}"
      - { waitFor: "{{ steps.x.selectors.editor }}", timeout: "{{ steps.x.pageTimeout }}" }
      - { extract: "{{ steps.x.selectors.profileLink }}", fields: { path: { attr: href } }, min: 1, as: me }
      - if: "{{ config.account != '' }}"
        waitFor: ":is({{ steps.x.selectors.profileLink }})[href={{ toJson('/' + config.account.replace('@', '')) }} i]"
        timeout: 2s
        login: true
      # An upload is a write, which a dry run would block and then wait for.
      - {
          if: "{{ config.image != null && !run.dryRun }}",
          upload: "{{ steps.x.selectors.fileInput }}",
          files: ["/{{ config.image }}"],
        }
      - {
          if: "{{ config.image != null && !run.dryRun }}",
          waitFor: "{{ steps.x.selectors.uploaded }}",
          timeout: "{{ steps.x.pageTimeout }}",
        }
      - { fill: "{{ steps.x.selectors.editor }}", text: "{{ config.text }}" }
      - { click: "{{ steps.x.selectors.send }}", commit: true }
      - { response: "{{ steps.x.createPost }}", method: POST, timeout: "{{ steps.x.sendTimeout }}", as: answer }
    rate:
      name: x-{{ config.rate }}
      max: "{{ steps.x.rates[config.rate].max }}"
      per: "{{ steps.x.rates[config.rate].per }}"
      gap: "{{ steps.x.rates[config.rate].gap }}"
    # X's own answer decides. An emptied editor proves nothing, and a refusal can come with HTTP 200.
    once:
      confirmed: >-
        {{ has(self.answer.json.data.create_tweet.tweet_results.result.rest_id)
           || self.?answer.json.errors.orValue([]).exists(error, error.?code == steps.x.duplicateCode) }}
      refused: >-
        {{ !has(self.answer.json.data.create_tweet)
           && self.?answer.json.errors.orValue([]).exists(error, error.?code in steps.x.refusalCodes) }}
      receipt:
        url: >-
          {{ !has(self.answer.json.data.create_tweet.tweet_results.result.rest_id) ? null
             : self.url.capture('^https?://[^/]+') + self.me[0].path
               + '/status/' + self.answer.json.data.create_tweet.tweet_results.result.rest_id }}
        runId: "{{ run.id }}"
      settle: "{{ steps.x.settle }}"
      check:
        steps:
          - id: mine
            call: x-find-my-post
            with: { text: "{{ config.text }}", replyTo: "{{ config.replyTo }}", account: "{{ config.account }}" }
        found: "{{ steps.mine.url != null }}"
        absent: "{{ steps.mine.absent }}"
        receipt: { url: "{{ steps.mine.url }}", runId: "{{ run.id }}" }

  # X says that it has this text already. The check would not count that post, since it was there ahead of the step.
  - id: existing
    if: "{{ has(steps.send.runId) && !has(steps.send.url) }}"
    call: x-find-my-post
    with: { text: "{{ config.text }}", replyTo: "{{ config.replyTo }}", account: "{{ config.account }}" }
  - if: "{{ steps.existing != null && steps.existing.url == null }}"
    fail: X turned this text down as a duplicate, but the post that it repeats was not found.

result:
  # A dry run stops short of the click, and its `url` is the page's. `pawl resolve` may give any receipt, or none.
  url: "{{ run.dryRun && !has(steps.send.runId) ? null : steps.send.?url.orValue(steps.existing.?url) }}"
  runId: "{{ steps.send.?runId }}"
