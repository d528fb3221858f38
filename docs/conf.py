"""The manual as a site: `sphinx-build -W docs build/site`, with the extra `docs`."""

from importlib import import_module

from docutils import nodes
from docutils.parsers.rst import Parser
from docutils.utils import new_document
from latex2mathml.converter import convert
from sphinx.util.docutils import SphinxDirective

from exactwfa import __version__

project = html_title = "exactwfa"
release = __version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["**/.ipynb_checkpoints"]
highlight_language = "text"
smartquotes = False  # they would change the strings and options in docstrings
html_theme = "furo"
html_show_copyright = False
html_math_renderer = "mathml"
html_static_path = ["style"]
html_css_files = ["formulas.css"]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
myst_update_mathjax = False

# The lessons are stored with their outputs, and the tests check that these are current.
nb_execution_mode = "off"
nb_render_markdown_format = "myst"

default_role = "code"
autodoc_default_options = {
    "members": True,
    "undoc-members": True,
    "inherited-members": "BaseException, Mapping, tuple",
    "exclude-members": "representation, from_representation",  # for code that extends the library
}
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"  # the docstrings give the types in words
napoleon_google_docstring = False
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_param = False
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"


class Api(SphinxDirective):
    """The docstrings of the listed names of a module, in the order of the list."""

    required_arguments = 1
    has_content = True

    def run(self):
        [module] = self.arguments
        lines = [f".. currentmodule:: {module}"]
        for name in " ".join(self.content).split():
            is_class = isinstance(getattr(import_module(module), name), type)
            lines.append(f".. auto{'class' if is_class else 'function'}:: {name}")
        document = new_document(self.state.document["source"], self.state.document.settings)
        Parser().parse("\n\n".join(lines), document)
        return document.children


def _as_mathml(display):
    """Browsers set MathML themselves, so the site needs no script and no network."""

    def visit(translator, node):
        formula = convert(node.astext(), display=display)
        if display == "block":
            formula = f'<div class="formula">{formula}</div>'
        translator.body.append(formula)
        raise nodes.SkipNode

    return visit, None


def setup(app):
    app.add_directive("api", Api)
    app.add_html_math_renderer("mathml", _as_mathml("inline"), _as_mathml("block"))
