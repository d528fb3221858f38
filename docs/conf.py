"""The manual as a site: `sphinx-build -W docs build/site`, with the extra `docs`."""

from exactwfa import __version__

project = html_title = "exactwfa"
release = __version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["**/.ipynb_checkpoints"]
highlight_language = "text"
smartquotes = False  # they would change the strings and options in docstrings
html_theme = "furo"
html_show_copyright = False

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4

# The lessons are stored with their outputs, and the tests check that these are current.
nb_execution_mode = "off"
nb_render_markdown_format = "myst"

default_role = "code"
autodoc_default_options = {
    "members": True,
    "undoc-members": True,
    "inherited-members": "BaseException, Mapping, tuple",
}
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"  # the docstrings give the types in words
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_param = False
napoleon_use_rtype = False
add_module_names = False
toc_object_entries_show_parents = "hide"
