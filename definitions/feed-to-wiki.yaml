id: feed-to-wiki
name: Feed to wiki
description: Add a link to each new item of a feed to the end of a DokuWiki page, once.
platform: web

config:
  feedUrl: "" # RSS, Atom or JSON Feed
  wikiUrl: "" # the folder that holds doku.php
  page: news
  maxItems: 20 # new items in one run

steps:
  - if: "{{ config.feedUrl == '' || config.wikiUrl == '' }}"
    fail: Set feedUrl and wikiUrl, in config/feed-to-wiki.json or with --set.

  - id: feed
    http: { url: "{{ config.feedUrl }}", parse: feed }

  - id: added
    # A feed lists its newest item first.
    each: "{{ steps.feed.items.filter(i, i.url != null).reverse() }}"
    dedup: { store: wiki-links, key: "{{ config.page }} {{ item.id }}" }
    limit: "{{ config.maxItems }}"
    steps:
      # Nothing in the feed may end the link, or be taken for an image.
      - id: link
        set:
          url: "{{ item.url.replace(']', '%5D').replace('|', '%7C') }}"
          title: "{{ (item.title == '' ? item.url : item.title).replace('[', '(').replace(']', ')').replace('{', '(').replace('}', ')') }}"
      - id: editor
        readOnly: true
        browser:
          - open: "{{ config.wikiUrl }}/doku.php?id={{ config.page }}&do=edit"
          - waitFor: "#edbtn__save"
          - { extract: "#wiki__text", fields: { text: { attr: value } }, as: box }
          - { extract: "#dw__editform", fields: { sum: { selector: "[name=changecheck]", attr: value } }, as: form }
      - browser:
          - open: "{{ config.wikiUrl }}/doku.php?id={{ config.page }}&do=edit"
          # If somebody has saved the page meanwhile, the item fails here and is left to the next run.
          - waitFor: "#dw__editform:has([name=changecheck][value='{{ steps.editor.form[0].sum }}'])"
          - fill: "#wiki__text"
            text: "{{ steps.editor.box[0].text }}\n  * [[{{ steps.link.url }}|{{ steps.link.title }}]]"
          - { click: "#edbtn__save", commit: true }
          - { waitFor: .mode_show, timeout: 3s } # past that, the proof decides
        once:
          proof:
            url: "{{ config.wikiUrl }}/doku.php?id={{ config.page }}"
            text: "{{ steps.link.title }}"
      - return: "{{ item.title }}"

result:
  added: "{{ steps.added }}"
