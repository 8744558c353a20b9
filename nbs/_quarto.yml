project:
  type: website
  resources: [katex/]
metadata-files: [../_quarto.yml, sidebar.yml]
