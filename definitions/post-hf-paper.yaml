id: post-hf-paper
name: Post one paper to X
description: Post the paper given by --set title=… --set url=… once, and reply with its link.
platform: x

config:
  title: ""
  url: ""
  abstract: ""
  upvotes: null # null leaves the footer out
  image: "" # absolute, or relative to the project
  username: "" # if set, nothing is posted from any other account

practice:
  username: example_user

steps:
  - if: "{{ config.title.trim() == '' || config.url.trim() == '' }}"
    fail: Give the paper's title and address, with --set title=… --set url=…

  - id: inProject
    set: { image: "${PAWL_PROJECT}/{{ config.image }}" }

  # The store, the key and the steps' ids are those of hf-papers-to-x, so neither repeats what the other posted.
  - id: papers
    each: ["{{ config.url }}"]
    as: url
    dedup: { store: posted-papers, key: '{{ url.capture(r"/(?:papers|abs|pdf)/(\d{4}\.\d{4,5})").orValue(url) }}' }
    steps:
      - id: post
        call: paper-post
        with:
          title: "{{ config.title }}"
          abstract: "{{ config.abstract }}"
          upvotes: "{{ config.upvotes }}"
          image: "{{ config.image == '' ? null : config.image.startsWith('/') ? config.image : steps.inProject.image }}"
          account: "{{ config.username }}"
      # The item has no value if its link ends unknown or deferred.
      - set: { postUrl: "{{ steps.post.postUrl }}" }
      - id: link
        call: paper-link
        with: { postUrl: "{{ steps.post.postUrl }}", link: "{{ url }}", account: "{{ config.username }}" }

  - if: "{{ items.papers[0].status == 'failed' }}"
    fail: "{{ items.papers[0].error }}"

result:
  status: "{{ items.papers[0].status == 'done' ? 'success' : items.papers[0].status }}"
  title: "{{ config.title }}"
  url: "{{ config.url }}"
  postUrl: "{{ vars.?postUrl }}"
  replied: "{{ items.papers[0].value.?replied == true }}"
