title: "Compendium: an executable paper on epigenetic age"
author: The compendium contributors
copyright: "2027"
exclude_patterns: [stored]

# papermill executes the chapters; Jupyter Book only renders them.
execute:
  execute_notebooks: "off"

bibtex_bibfiles: [references.bib]

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  use_repository_button: false

sphinx:
  config:
    # Jupyter Book's own list, less Thebe, whose script is loaded twice and throws an error.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_multitoc_numbering
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
    html_context: {default_mode: auto}
    autodoc_default_options:
      exclude-members: set_fit_request, set_predict_request, set_score_request, set_transform_request
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: literal
    html_use_index: false
    myst_footnote_transition: false
    myst_heading_anchors: 3
    napoleon_custom_sections: [[Attributes, params_style]]
    strip_signature_backslash: true
    nb_merge_streams: true
    nb_code_prompt_show: Show code
    nb_code_prompt_hide: Hide code
    html_theme_options:
      navbar_persistent: []
      home_page_in_toc: true
      use_fullscreen_button: false
      logo: {text: Compendium}
