"""Reading trees, and matching them to genomes."""

import pytest

from rearrange import InputError, count, parse_genomes, parse_tree, pose

GENOMES = parse_genomes(">a\n1 2 3 $\n>b\n1 -2 3 $\n>c d\n2 1 3 $\n>e\n3 1 2 $")


@pytest.mark.parametrize(
    "text",
    [
        "((a:0.1,b:2e-3)95:1,(c_d,e)0.99/100:1):0;",
        "((a[&&NHX:S=x],b),('c_d',e))",
        "A tree\n\n[&R] (\n (a, b)x,\n (c_d, e)x\n);\n",
        "#NEXUS\nbegin trees;\ntranslate 1 a, 2 b, 3 c_d, 4 e;\ntree t = ((1,2),(3,4));\nend;",
    ],
)
def test_a_tree_reads_the_same_however_it_is_written(text):
    assert parse_tree(text) == parse_tree("((a,b),(c_d,e));")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((a,b),c);((a,c),b);", "holds several trees"),
        ("((a,b),c;", "malformed"),
        ("((a,b),a);", "two leaves are named 'a'"),
        ("(a,,b);", "no name"),
        ("(a);", "fewer than two"),
        ("", "no Newick or NEXUS tree"),
    ],
)
def test_a_bad_tree_gets_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_tree(text)


def test_names_survive_writing_and_reading():
    tree = parse_tree("(('it''s',a_b)'x y','<s>:(,);')root;")
    assert parse_tree(tree.newick()) == tree
    assert tree.names == ("root", "x y", "it's", "a_b", "<s>:(,);")


def test_inner_nodes_keep_their_names_or_get_stable_ones():
    tree = pose(GENOMES, "scj", parse_tree("((a,b)anc1,(C_D,e)@);")).tree
    assert tree.newick() == "((a,b)anc1,('c d',e)anc3)anc2;"
    assert tree.marked == (4,)


def test_picking_prunes_the_tree_and_its_single_children():
    problem = pose(GENOMES, "scj", parse_tree("(((a,b)x,c_d)y,e)z;"), pick="e,a,c_d")
    assert problem.tree.newick() == "((a,'c d')y,e)z;"


def test_genomes_off_the_tree_are_reported_and_unknown_leaves_refused():
    assert "c d, e" in pose(GENOMES, "scj", parse_tree("(a,b);")).notices[0]
    with pytest.raises(InputError, match=r"'c_dd' has no genome.*Did you mean c d"):
        pose(GENOMES, "scj", parse_tree("(a,c_dd);"))


def test_rooting_changes_the_count_and_never_the_score():
    rooted, unrooted = (
        count(GENOMES, "scj", tree=parse_tree(text)) for text in ("((a,b),e);", "(a,b,e);")
    )
    assert (rooted.rooted, unrooted.rooted) == (True, False)
    assert rooted.score == unrooted.score
    assert rooted.count > unrooted.count


def test_a_tree_thousands_deep_needs_no_recursion():
    names = [f"g{number}" for number in range(3000)]
    tree = parse_tree("(" * 2999 + names[0] + "".join(f",{name})" for name in names[1:]))
    genomes = parse_genomes("".join(f">{name}\n1 2 $\n" for name in names[1:]) + ">g0\n1 $ 2 $")
    assert count(genomes, "scj", tree=tree).score == 1
    assert parse_tree(tree.newick()) == tree


def test_unequal_blocks_stop_the_run_unless_only_shared_ones_are_kept():
    genomes = parse_genomes(">a\n1 2 3 4 4 $\n>b\n2 1 4 $\n>unused\n9 $")
    with pytest.raises(InputError, match=r"(?s)3.*--shared-blocks"):
        pose(genomes, "scj", pick="a,b")
    problem = pose(genomes, "scj", pick="a,b", shared_blocks=True)
    assert problem.blocks == ("1", "2")
    assert "keeps 2 blocks and drops 2" in problem.notices[0]


def test_a_fragmented_assembly_is_pointed_out():
    blocks = list(map(str, range(1, 31)))
    genomes = parse_genomes(f">whole\n{' '.join(blocks)}\n>draft\n{' $ '.join(blocks)}")
    assert "draft (30 sequences)" in pose(genomes, "scj").notices[0]
