id: watch-value
name: Watch a value
description: Read a value on a page, and call a webhook only when it has changed since the last run.
platform: web

config:
  url: ""
  selector: "" # the element that shows the value
  notifyUrl: "" # takes a JSON POST of {text, url, from, to}

steps:
  - if: "{{ config.url == '' || config.selector == '' || config.notifyUrl == '' }}"
    fail: Set url, selector and notifyUrl, in config/watch-value.json or with --set.

  - id: page
    readOnly: true
    browser:
      - open: "{{ config.url }}"
      - waitFor: "{{ config.selector }}"
      - { extract: "{{ config.selector }}", max: 1, as: matches }

  - set:
      value: "{{ steps.page.matches[0].text }}"
      # What was read from another page or element is nothing to compare with.
      last: "{{ previous.?url == config.url && previous.?selector == config.selector ? previous : null }}"

  # A failed run does not become `previous`, so the next one still compares with the last real value.
  - if: "{{ vars.value == '' }}"
    fail: "{{ config.selector }} shows no text on {{ config.url }}."

  - id: notice
    if: "{{ vars.last != null && vars.last.value != vars.value }}"
    # The key names this change, so a later run does not repeat a notice that may have arrived.
    once:
      store: watched-values
      key: "{{ vars.last.since }} {{ vars.value }}"
      refused: "{{ self.?status in [400, 401, 403, 404, 413, 422, 429] }}"
    http:
      url: "{{ config.notifyUrl }}"
      json:
        text: "{{ config.url }} changed from {{ vars.last.value }} to {{ vars.value }}."
        url: "{{ config.url }}"
        from: "{{ vars.last.value }}"
        to: "{{ vars.value }}"

result:
  url: "{{ config.url }}"
  selector: "{{ config.selector }}"
  value: "{{ vars.value }}"
  since: "{{ vars.last.?value == vars.value ? vars.last.since : run.startedAt }}"
  changed: "{{ steps.notice != null }}"
