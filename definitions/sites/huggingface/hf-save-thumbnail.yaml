id: hf-save-thumbnail
description: Download a paper's thumbnail. Yields {name, path}, or null if the site sends anything but an image.
hidden: true

config: { paper: {}, date: "", outputDir: .tmp }

steps:
  - set: { name: "{{ urlEncode(config.paper.arxivId) }}.png", folder: "{{ config.outputDir }}/hf-{{ config.date }}" }

  - id: download
    http:
      url: "{{ config.paper.thumbnailUrl }}"
      expect: { contentType: image/* }
      saveTo: ${PAWL_PROJECT}/workflows/{{ vars.folder }}/{{ vars.name }}
    onError: continue

  - if: "{{ steps.download == null }}"
    return: null
  - return:
      name: "{{ vars.name }}"
      path: ${PAWL_PROJECT}/workflows/{{ vars.folder }}/{{ vars.name }}
