# The site's options. site/build.py renders an executed copy of nbs/, whose stub _quarto.yml points here.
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
    left:
      - { text: Quick start, href: guides/01_quick_start.ipynb }
      - { text: The book, href: gp/01_kernel.ipynb }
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
    grid: { sidebar-width: 280px, body-width: 900px, margin-width: 220px }
