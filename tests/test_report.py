"""The report, in a real browser too, and names that could be mistaken for something else."""

import csv
import re
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.image import imread

import rearrange
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.problem import PROBLEMS
from rearrange.testing import small_problems

LEAVES = ["<script>", "=1+1", "a$b$", "../x"]
ANCESTORS = ["../../up", "</text><img src=x onerror=alert(1)>", "=A1 $\\frac$ 鼠"]


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """A run folder whose genomes, ancestors, sequences and blocks have awkward names."""
    rows = [("genome", "chromosome", "block", "start", "end", "strand")]
    for name, order in zip(LEAVES, ["1 2 3 4", "1 -2 3 4", "3 2 1 4", "3 -1 4 2"], strict=True):
        for place, block in enumerate(order.split()):
            where = 100 * place, 100 * place + 50, "-" if "-" in block else "+"
            rows.append((name, ["=c$x$", "</svg>"][place // 2], f"=<b{block[-1]}", *where))
    genomes = rearrange.parse_genomes("\n".join("\t".join(map(str, row)) for row in rows))
    tree = "(('{0}','{1}')'{5}',('{2}','{3}')'{6}')'{4}';".format(*LEAVES, *ANCESTORS)
    folder = tmp_path_factory.mktemp("hostile") / "a" / "run"
    posing = {"tree": rearrange.parse_tree(tree), "problem": "tree-scenario"}
    rearrange.sample(genomes, "dcj", n=50, seed=1, out=folder, **posing)
    return folder


def texts_of(svg):
    return {each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")}


def test_names_stay_names_in_files_tables_and_trees(hostile):
    assert all(p.is_relative_to(hostile) for p in hostile.parents[1].rglob("*") if p.is_file())
    beds = [path.name for path in hostile.glob("regions/*")]
    assert len(beds) == 3
    assert all(re.fullmatch(r"\w[\w-]*\.bed", name, re.ASCII) for name in beds)
    cells = set()
    for path in [*hostile.glob("*.tsv"), *hostile.glob("regions/*")]:
        rows = csv.reader(path.read_text("utf-8").splitlines(), delimiter="\t")
        cells |= {cell for row in rows for cell in row}
    assert not any(cell.startswith("=") for cell in cells)
    assert {cell.removeprefix("'") for cell in cells} >= {*LEAVES, *ANCESTORS}
    assert set(rearrange.read_tree(hostile / "branches.nwk").names) == {*LEAVES, *ANCESTORS}
    assert list(rearrange.read_genomes(hostile / "regions.txt")) == ANCESTORS


def test_names_stay_names_in_plots_and_notebooks(hostile, tmp_path):
    samples = rearrange.read_run(hostile)
    plots = samples.plots()
    assert texts_of(plots["tree"]._repr_svg_()) >= {*LEAVES, *ANCESTORS}
    assert texts_of(plots["breakpoints"]._repr_svg_()) >= {"=c$x$", "</svg>"}
    plots["tree"].save(tmp_path / "tree.png")
    assert imread(tmp_path / "tree.png").std() > 0
    for shown in (samples, samples.statistics["branches"]):
        assert "<script>" not in shown._repr_html_()
        assert escape("<script>") in shown._repr_html_()
    assert str(samples.count) in samples.count._repr_html_()


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("Chromium and its driver are not installed")
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for argument in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def test_the_page_works_offline_in_a_browser(browser, hostile, tmp_path):
    from selenium.webdriver.support.ui import Select, WebDriverWait

    def find(selector):
        return browser.find_elements("css selector", selector)

    browser.set_network_conditions(offline=True, latency=0, throughput=0)
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    browser.get((hostile / "report.html").as_uri())
    assert "proved to be the fewest" in find(".headlines")[0].text
    assert (len(find("script")), len(find("img"))) == (1, 0)
    assert {each.text for each in find("figure[data-name=tree] text")} >= {*LEAVES, *ANCESTORS}
    headings = {each.text for each in find("h2")}
    assert find("figure")[0].get_attribute("data-name") == "karyotypes"
    assert headings >= {"Ancestral regions", "Adjacency support", "Breakpoints", "One scenario"}

    Select(find("select")[1]).select_by_index(1)
    shown = [each.is_displayed() for each in find("figure[data-name^=karyotype-]")]
    assert shown == [False, True]

    for button, name in zip(find("[data-name=tree] button"), ["tree.svg", "tree.png"], strict=True):
        button.click()
        WebDriverWait(browser, 60).until(lambda _, name=name: (tmp_path / name).exists())
    assert texts_of((tmp_path / "tree.svg").read_bytes()) >= set(LEAVES)
    picture = imread(tmp_path / "tree.png")
    assert picture.shape[1] == 3000
    assert picture[..., :3].std() > 0.02
    assert browser.get_log("browser") == []


def page_of(samples, folder):
    samples.write_report(folder / "report.html")
    return (folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("kind", "model"), [*zip(PROBLEMS, ["reversal", *["scj", "dcj"] * 2], strict=True)]
)
def test_even_the_smallest_problems_have_a_report(kind, model, tmp_path):
    for problem in small_problems(model, kind, n=4)[::3]:
        page = page_of(rearrange.sample(problem, n=1, seed=1), tmp_path)
        assert "<svg" in page
        assert not re.search(r"\bnan\b", page)


def test_a_chain_has_traces_and_its_shortfall_comes_first(tmp_path):
    example = rearrange.example("vertebrates")
    settings = {"sampler": "gibbs", "thin": 5, "n": 200, "ancestor": "anc3"}
    samples = rearrange.sample(example.genomes, "scj", tree=example.tree, seed=1, **settings)
    with matplotlib.rc_context({"text.usetex": True}):
        page = page_of(samples, tmp_path)
    assert page.index("the chains have not converged") < page.index("<svg")
    assert 'data-name="chains"' in page


def test_a_large_tree_is_drawn_with_every_name(tmp_path):
    made = rearrange.simulate("dcj", leaves=40, blocks=20, operations=30, circular=True, seed=1)
    samples = rearrange.sample(made.genomes, "scj", tree=made.tree, n=5, seed=1)
    assert texts_of(samples.plots()["tree"]._repr_svg_()) >= set(made.genomes)
    with Budget(deadline=0).in_force():
        assert "for the remaining figures" in page_of(samples, tmp_path)


def test_the_papers_experiment_finds_the_exact_expectations(tmp_path):
    script = Path(__file__).parents[1] / "examples" / "gibbs_experiment.py"
    job = [sys.executable, script, "--steps", "2000000", "--out", tmp_path / "figure.svg"]
    _, *rows, _ = subprocess.check_output(job, text=True).splitlines()
    assert len(rows) == 14
    for mean, _, error, expectation in (map(float, row.split()[1:]) for row in rows):
        assert abs(mean - expectation) < 5 * error
    assert sum("(exact " in text for text in texts_of((tmp_path / "figure.svg").read_bytes())) == 14
