import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import mfcausal
from mfcausal.report.tables import latex_text
from mfcausal.report.wording import answer, doubt

LABELS = ["<script>alert(1)</script>", "=1+1", "$x_1$ & 50%", "[a|b]"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def estimate(effect=5, **settings):
    wide = pd.DataFrame(
        100 + np.random.default_rng(0).normal(size=(20, 60)), LABELS + list("abcdefghijklmnop")
    )
    wide.iloc[:4, 15:] += effect
    long = wide.stack().rename_axis(["shop", "day"]).rename("<i>sales").reset_index()
    columns = {"unit": "shop", "time": "day", "outcome": "<i>sales"}
    return mfcausal.att(long, LABELS, 15, exclude="p", method="did", **columns, **settings)


def test_the_report_is_whole_self_contained_and_keeps_labels_as_text(tmp_path):
    result, figures = estimate(seed=7), pyplot.get_fignums()
    page = Page(result.report(tmp_path / "report.html").read_text("utf-8"))
    assert not {"script", "link", "i"} & page.tags and pyplot.get_fignums() == figures
    assert all(source.startswith(("data:", "#")) for source in page.sources)
    wanted = [answer(result), result.diagnose().verdict, *result.notes, *LABELS, "5 more in between"]
    for words in [*wanted, "seed7", "exclude'p'", f"mfcausal {mfcausal.__version__}"]:
        assert words in page.text
    ranking = ElementTree.fromstring(base64.b64decode(page.sources[-1].partition(",")[2]))
    assert set(LABELS) <= set(ranking.itertext())


def test_a_report_without_intervals_says_so(tmp_path):
    result = mfcausal.att(np.arange(12.0).reshape(3, 4) ** 2, 0, 3, method="did", level=None)
    text = Page(result.report(tmp_path / "report.html").read_text("utf-8")).text
    assert "cannot be told apart from chance" in text and " nan" not in text


@pytest.mark.parametrize(
    ("effect", "alternative", "claim", "span"),
    [
        (5, "two-sided", "The treatment raised <i>sales by ", "between +"),
        (-5, "less", "The treatment lowered <i>sales by ", "at most -"),
        (-5, "greater", "no clear evidence that the treatment raised", "at least -"),
        (0, "two-sided", "no clear evidence that the treatment changed", "includes zero"),
    ],
)
def test_the_answer_claims_only_what_the_test_shows(effect, alternative, claim, span):
    result = estimate(effect, alternative=alternative, level=0.99)
    assert claim in answer(result) and "by -" not in answer(result)
    assert span in doubt(result) and "99% confidence" in doubt(result)


def test_the_notebook_view():
    page = Page(estimate()._repr_html_())
    assert "table" in page.tags and "script" not in page.tags and LABELS[0] in page.text


def test_latex():
    lines = estimate(-5, level=0.9).to_latex("unit").splitlines()
    assert lines[2] == r"Unit & Effect & Std. error & 90\% interval & p-value \\"
    assert lines[4].startswith(r"\textless{}script\textgreater{}alert(1)")
    assert lines[6].startswith(r"\$x\_1\$ \& 50\% & $-$")
    assert lines[7].startswith(r"{[}a\textbar{}b{]} & ")


@pytest.mark.parametrize(
    ("label", "typed"),
    [
        ("age ≥ 65", r"age $\geq$ 65"),
        ("≤ \N{MINUS SIGN}3", r"$\leq$ $-$3"),
        ("Dallas--Fort Worth", "Dallas-{}-Fort Worth"),
        ("Why?`s ''", r"Why?\textasciigrave{}s '{}'"),
    ],
)
def test_latex_labels_compile_and_keep_their_characters(label, typed):
    assert latex_text(label) == typed


def test_markdown():
    result = estimate()
    lines = result.to_markdown("unit").splitlines()
    assert lines[2].startswith(r"| \<script\>alert(1)\</script\> | ")
    assert lines[5].startswith(r"| \[a\|b\] | ")
    assert result.to_markdown().splitlines()[2].startswith(f"| DiD | {result.att:.3f} | ")
    with pytest.raises(mfcausal.PanelError, match="can be grouped by"):
        result.to_markdown("shop")
