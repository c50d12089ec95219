title: Sentence Embeddings from First Principles
author: the book's authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "_build", "notebooks", "dist", "docs", "tests", "sentemb_*"]

execute:
  execute_notebooks: "off" # sentemb_book.extension runs the pages, and keeps their results

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

bibtex_bibfiles: [chapters/references.bib]

html:
  extra_footer: >-
    The book's own text and figures are under CC BY 4.0, and its code is under the MIT licence.
    Quoted texts, model weights and other people's software keep their own terms: see
    <a href="chapters/sources.html">Data and licences</a>.

# Set the address of your public repository here, and each chapter gets links to Colab and Binder.
repository:
  url: ""
  branch: main
launch_buttons:
  binderhub_url: "" # leave this empty: sentemb_book/extension/lesson_line.py makes the links

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx_exercise
    - sentemb_book.extension
  recursive_update: true
  config:
    language: en
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_custom_sections: [[Attributes, params_style]]
    toc_object_entries: false
    bibtex_default_style: plain
    bibtex_reference_style: author_year
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: [] # otherwise the mobile menu is dead
      show_toc_level: 2
      use_download_button: false
      use_fullscreen_button: false
    math_numfig: true
    nb_ipywidgets_js: {} # no scripts from a CDN
    nb_merge_streams: true
    nb_render_markdown_format: myst
    nb_code_prompt_show: "Code"
    nb_code_prompt_hide: "Hide the code"
