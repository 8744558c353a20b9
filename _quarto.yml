# The site's options. site/build.py copies this file beside an executed copy of nbs/, and renders that.
project:
  type: website
  resources: [katex/]
metadata-files: [sidebar.yml]

website:
  title: dslvm_nb
  description: Change one thing about a picture and leave the rest alone.
  favicon: _theme/icon.svg
  page-navigation: true
  bread-crumbs: true
  search:
    location: navbar
    type: overlay
  navbar:
    logo: _theme/icon.svg
    logo-alt: A ball lit from one side
    collapse-below: md
    pinned: true
    left:
      - { text: Quick start, href: guides/01_quick_start.ipynb }
      - { text: The book, href: guides/00_prerequisites.ipynb }
      - { text: API, href: reference/05_api.ipynb }
  sidebar:
    style: floating
    collapse-level: 1

format:
  html:
    theme: [default, _theme/theme.scss]
    highlight-style: github
    html-math-method: { method: katex, url: /katex/ }
    toc: true
    toc-depth: 2
    code-copy: hover
    code-summary: Show the code
    fig-align: center
    lightbox: true
    include-after-body: _theme/page.html
    grid: { sidebar-width: 250px, body-width: 900px, margin-width: 190px }
