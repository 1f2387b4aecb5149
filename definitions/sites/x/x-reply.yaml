id: x-reply
description: Reply to a post on X, once. Yields a receipt as x-post does.
hidden: true
platform: x

config:
  to: "" # the post's permalink
  text: ""
  account: ""
  rate: replies

steps:
  - id: post
    call: x-post
    with:
      replyTo: "{{ config.to }}"
      text: "{{ config.text }}"
      account: "{{ config.account }}"
      rate: "{{ config.rate }}"
