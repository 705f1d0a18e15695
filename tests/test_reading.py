"""Files as users really save them read like clean ones, or get a message that names the cause."""

import gzip

import pytest

from rearrange import InputError, format_orders, from_permutation, parse_genomes, read_genomes

CLEAN = ">a\n1 -2 3 $\n4 5 @\n>b\n-5 4 3 2 1 $\n"
LINEAR = {"a": "1 -2 $ 3 $", "b": "-3 2 1 $"}
PLACED = [
    ("a", "chr1", 2, 300, 400, "-"),
    ("a", "chr1", 1, 100, 200, "+"),
    ("a", "chr2", 3, 50, 90, "+"),
    ("b", "chr1", 3, 10, 60, "-"),
    ("b", "chr1", 1, 1000, 1100, "+"),
    ("b", "chr1", 2, 200, 290, "+"),
]
SIBELIA = """Seq_id\tSize\tDescription
1\t500\tgi|1|ref|NC_1.1|
2\t100\tgi|2|ref|NC_2.1|
3\t2000\tgi|3|ref|NC_3.1|
--------
Block #1
Seq_id\tStrand\tStart\tEnd\tLength
1\t+\t100\t200\t101
3\t+\t1000\t1100\t101
--------
Block #2
Seq_id\tStrand\tStart\tEnd\tLength
1\t-\t400\t300\t101
3\t+\t200\t290\t91
--------
Block #3
Seq_id\tStrand\tStart\tEnd\tLength
2\t+\t50\t90\t41
3\t-\t60\t10\t51
--------
"""


def written(genomes):
    return {name: str(genome) for name, genome in genomes.items()}


def table(header, separator, order=(0, 1, 2, 3, 4, 5)):
    rows = [separator.join(str(row[column]) for column in order) for row in PLACED]
    return "\n".join([header, *rows]) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        ">a\n+1 -2 +3 | +4 +5 )\n>b\n-5 4 3 2 1",
        ">a\n1,-2,3,$\n4,5,@\n\n\n>b\n-5\t4\t3\n2\t1\t$\n",
        "My genomes, 2 of them\n\n> a # first\n1 -2 3$ // note\n4 5@\n# comment\n>b\n-5 4 3 2 1 $",
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("-", "\u2212"),
        ">a 5\n1 -2 3 $\n4 5 @\n>b 5\n-5 4 3 2 1 $\n",
        ">a\t2\n1 -2 3 $\n4 5 @\n>b\t1\n-5 4 3 2 1 $\n",
        ">a\nchr_1 1 -2 3 $\nchr_2 4 5 @\n>b\nchr_1 -5 4 3 2 1 $\n",
        ">a,,,\n1,-2,3,$\n4,5,@,\n,,,\n>b,,,\n-5,4,3,2,1,$\n",
        ">a\n001 -02 3 $\n4 5 @\n>b\n-5 4 3 2 1 $\n",
    ],
)
def test_block_orders_read_the_same_however_they_are_written(text):
    assert parse_genomes(text) == parse_genomes(CLEAN)


def test_written_block_orders_read_back():
    assert format_orders(parse_genomes(CLEAN)) == CLEAN


def test_gene_names_are_blocks():
    assert written(parse_genomes(">a\ncox1 -nad2 atp6 @\n>b\nnad2 +cox1 -atp6 @")) == {
        "a": "cox1 -nad2 atp6 @",
        "b": "nad2 cox1 -atp6 @",
    }


def test_a_genome_may_be_on_its_header_line():
    assert written(parse_genomes(">a,1,-3,2\n>b 2,3,2,1")) == {"a": "1 -3 2 $", "b": "2 3 2 1 $"}


def test_a_number_that_tells_genomes_apart_stays_in_the_name():
    assert list(parse_genomes(">Genome 1\n1 2 $\n>Genome 2\n2 1 $")) == ["Genome 1", "Genome 2"]


def test_block_zero_and_huge_numbers_are_names():
    huge = "9" * 5000
    assert written(parse_genomes(f">a\n-0 {huge} 7 $")) == {"a": f"-0 {huge} 7 $"}


@pytest.mark.parametrize(
    "text",
    [
        table("genome,chromosome,block,start,end,strand", ","),
        "Synteny blocks\n\n" + table("Species;Chr;Block ID;Start;End;Strand", ";") + ";;;;;\n",
        table("STRAND\tEND\tSTART\tBLOCK\tCHROMOSOME\tGENOME", "\t", (5, 4, 3, 2, 1, 0)),
        table("genome chr block start end strand", " ").replace(" 1 1000 ", " 1.0 1e+03 "),
        table("", "\t", (2, 0, 1, 3, 4, 5)),
        "".join(f">{b}\n{g}.{c}:{s}-{e} {d} 7 more\n" for g, c, b, s, e, d in PLACED),
    ],
)
def test_coordinates_give_the_order_and_are_kept(text):
    genomes = parse_genomes(text)
    assert written(genomes) == LINEAR
    assert genomes["a"].sequences == ("chr1", "chr2")
    assert genomes["b"].spans.tolist() == [[10, 60], [200, 290], [1000, 1100]]


def test_sibelia_records_are_grouped_only_by_a_map_of_names(tmp_path):
    (tmp_path / "blocks").write_text(SIBELIA)
    assert len(read_genomes(tmp_path / "blocks")) == 3
    rows = [f"gi|{i}|ref|NC_{i}.1|\t{name}\n" for i, name in enumerate("aab", 1)]
    (tmp_path / "names").write_text("record\tgenome\n" + "".join(rows))
    genomes = read_genomes(tmp_path / "blocks", names=tmp_path / "names")
    assert written(genomes) == LINEAR
    assert genomes["a"].sizes.tolist() == [500, 100]


def test_exclude_drops_matching_sequences_and_circular_closes_the_rest(tmp_path):
    (tmp_path / "blocks").write_text(table("genome,chromosome,block,start,end,strand", ","))
    genomes = read_genomes(tmp_path / "blocks", exclude="CHR2*", circular=True)
    assert written(genomes) == {"a": "1 -2 @", "b": "-3 2 1 @"}


def test_a_permutation_is_sorted_to_the_identity():
    assert written(from_permutation("-3, 2 1")) == {"source": "-3 2 1 $", "target": "1 2 3 $"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file is empty"),
        (">a\n(1 2)\n>b\n(2 1)", "line 2: .* opening parenthesis"),
        (">a\n1 2 3 $\n>b\n1 2 and 3 $", "line 4: 'and' is a stray word"),
        (">a\n1 2 $\n>a\n2 1 $", "line 3: two genomes are named 'a'"),
        (">a\n1 - 2 $", "line 2: '-' is a sign without a block"),
        ("1 2 3 $\n>b\n1 2 3 $", "line 1: these blocks have no '>name'"),
        (">a\n" + "ACGT" * 20, "line 2: .* FASTA"),
        ("((a,b),c);", "looks like a tree"),
        ("## Alignment 0: score=1 e_value=0 N=2 a&b plus\n0- 0: g1 g2 0", "MCScanX .* table"),
        ("genome,chromosome,block,start,end\na,1,1,1,2", "no column named strand"),
        ("genome,chromosome,block,start,end,strand\na,1,1,1.2E+08,2,+", "line 2: .* not a pos"),
        ("#REF!\ta\tc\t1\t2\t+\n1\ta\tc\t3\t4\t+", "line 1: .* a comment or a row"),
        ("n/a\ta\tc\t1\t2\t+\n1\ta\tc\t3\t4\t+", "line 1: 'n/a' is not a block number"),
        (">1\na.chr1:1-2 +\n>2\na.Chr1:3-4 +", "line 4: .* only in letter case"),
        ("genome,chromosome,block,start,end,strand\na,1,1,1,2,.", "line 2: the strand is '.'"),
        ("human,1,2,3\nmouse,1,-3,2", "line 2: .* Put '>' before"),
        ("a\0b", "not UTF-8"),
    ],
)
def test_what_cannot_be_read_gets_the_line_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_genomes(text)


def test_a_binary_or_absent_file_is_named(tmp_path):
    (tmp_path / "x.bz2").write_bytes(b"BZh9\xff")
    with pytest.raises(InputError, match=r"x\.bz2, line 1: this is not UTF-8"):
        read_genomes(tmp_path / "x.bz2")
    (tmp_path / "x.gz").write_bytes(gzip.compress(CLEAN.encode())[:-9])
    with pytest.raises(InputError, match=r"x\.gz: the gzipped file is damaged"):
        read_genomes(tmp_path / "x.gz")
    with pytest.raises(InputError, match="nothing: cannot be read"):
        read_genomes(tmp_path / "nothing")


def test_a_gzipped_file_reads_like_the_plain_one(tmp_path):
    (tmp_path / "x").write_bytes(gzip.compress(CLEAN.encode()))
    assert read_genomes(tmp_path / "x") == parse_genomes(CLEAN)


def test_sibelia_counts_from_one_and_maf2synteny_from_zero():
    def first_span(text):
        return next(iter(parse_genomes(text).values())).spans[0].tolist()

    assert first_span(SIBELIA) == [99, 200]
    assert first_span(SIBELIA.replace("1\n", "0\n").replace("#0", "#1")) == [100, 200]


def test_a_data_frame_is_read_as_a_table():
    import pandas

    frame = pandas.DataFrame(PLACED, columns=["genome", "chr", "block", "start", "end", "strand"])
    assert written(read_genomes(frame)) == written(read_genomes(frame.set_index("block"))) == LINEAR
    with pytest.raises(InputError, match=r"the data frame, line 1: .* no column named end"):
        read_genomes(frame.drop(columns="end"))
    with pytest.raises(InputError, match="A path or a data frame is needed, not int"):
        read_genomes(3)
