site_name: granular_ref
site_description: Granular fuzzy models, with the code beside the papers
site_url: !ENV [SITE_URL, null]
watch: [granular_ref, docsite]
exclude_docs: |
  /generated/*.md
  /measured/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # system fonts, so that no other host is asked
  icon:
    logo: material/triangle-outline
  features: [content.code.copy, navigation.sections, navigation.footer]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal
      toggle: {icon: material/weather-sunny, name: Switch to light}

extra_css: [generated/katex/katex.min.css, assets/site.css]
extra_javascript: [assets/explorer.js, assets/search.js]

plugins:
  - search:
      # Brackets and points separate, for "(13)" and "datasets.load". Decimals and long numbers
      # stay out of the index: with thousands of them in it, lunr throws on some searches for a digit.
      separator: '[\s\-,:()]+|\d*\.\d+|\d{3,}|\.'
  - markdown-exec
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: true
            show_source: false
            show_bases: false
            merge_init_into_class: true
            separate_signature: false
            members_order: source
            filters: ["!^_"]
            docstring_section_style: list
            docstring_options: {warn_unknown_params: false, returns_multiple_items: false}

markdown_extensions:
  - admonition
  - attr_list
  - md_in_html
  - tables
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.snippets: {base_path: [docs, results, .], check_paths: true}
  - toc: {permalink: true}

nav:
  - Start: index.md
  - Learn:
      - Primer: primer.md
      - Tutorial: tutorial.md
      - Explorer: explorer.md
      - Labs: labs.md
      - Glossary: glossary.md
  - The papers:
      - "mgfm: CFCM and trees": papers/mgfm.md
      - "cgk: ellipses and the GA": papers/cgk.md
      - The path of one fit: papers/path.md
      - Equations and symbols: papers/equations.md
      - The tables, rerun: papers/reproduction.md
      - Where we depart: papers/departures.md
  - Your own data:
      - Getting started: own-data.md
      - 90% intervals: intervals.md
      - Repeated visits: repeated-visits.md
      - Forecasting: forecasting.md
      - A yes/no outcome: yes-no.md
      - The additive model: additive.md
      - The refined model: refined.md
      - How intervals are set: held-out.md
      - Accuracy: accuracy.md
  - Research:
      - Your own variant: variants.md
      - Comparing models: comparing.md
      - From equations to kernel: kernel.md
      - Fewer iterations: anderson.md
      - Speed and scale: speed.md
  - Reference:
      - API: reference/api.md
      - Equation functions: reference/functions.md
      - Building blocks: reference/blocks.md
      - The command and its files: reference/command.md
      - Equation tests: reference/tests.md
      - Golden values: reference/golden.md
      - Model files: reference/model-files.md
      - Limits: reference/limits.md
      - Contributing: reference/architecture.md
