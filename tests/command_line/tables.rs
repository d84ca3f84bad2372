//! Data from tables, and from several sources at once.

use std::fs;

use super::{Folder, assert_mentions};

const SHOW: &str = "explain m.stan --stage graph";
const TWO_COLUMNS: &str = "\
data { int N; array[N] int<lower=0> k; vector[N] mass; }
transformed data { print(N, k, mass); }";
const ONE_COLUMN: &str = "data { int N; vector[N] y; } transformed data { print(N, y); }";
const GROUPS: &str = "\
data { int N; int J; int G; array[N] int<upper=G> g; vector[J] u; }
transformed data { print(N, J, G, g, u); }
parameters { real mu; }
model { u ~ normal(mu + sum(g), G); }";

/// What the program prints of these data.
#[track_caller]
fn shown(folder: &Folder, data: &str) -> String {
    folder.succeed(&format!("{SHOW} {data}")).0.lines().next().unwrap().into()
}

#[track_caller]
fn assert_refused(folder: &Folder, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        folder.write("t.csv", text);
        assert_mentions(&folder.fail(&format!("{SHOW} --data t.csv")), &["error: t.csv", expected]);
    }
}

fn groups() -> Folder {
    let folder = Folder::with_program(GROUPS);
    folder.write("a.csv", "id,g\na,1\nb,2\nc,2\n");
    folder.write("b.csv", "id,u\na,0.5\nb,1.5\n");
    folder
}

#[test]
fn a_table_as_people_save_it_gives_the_clean_result() {
    let folder = Folder::with_program(TWO_COLUMNS);
    let forms: [&[u8]; 14] = [
        b"k,mass\n1,0.5\n2,-3",
        b"\"\",\"k\",\"mass\"\n\"1\",1,0.5\n\"2\",2,-3\n",
        b",k,mass\n0,1.0,5e-1\n1,2.0,-3.0\n",
        b"\xef\xbb\xbf\"k\",\"mass\"\r\n1,\"0.5\"\r\n2,-3\r\n,\r\n\r\n",
        b"k,mass\r1,0.5\r2,-3\r",
        b"k,mass\r\r\n1,0.5\r\r\n2,-3\r\r\n",
        b" k , \"mass\"\n 1 ,0.5\xc2\xa0\n\n+2, \xe2\x88\x923\n",
        b"k;a,b,c;mass\n1;1,5;0.5\n2;x;-3\n",
        b"mass\tk\n0.5\t1\n-3\t2\n",
        b"Survey,,\n,,\nk,mass,\n1,0.5,\n2,-3,\n",
        b"k,mass\n1,0.5,\n2,-3,\n",
        b"k,caf\xe9,x,x,mass\n1,NA,\xff,\"a,\n\"\"b\",0.5\n2,,<1,5\" pipe,-3\n",
        b"k,Mass,kind\n1,0.5,Dissolved\n2,-3,Total\n",
        b"k,mass,Mass,mass.1\n1,0.5,7,8\n2,-3,7,8\n",
    ];
    for text in forms {
        fs::write(folder.path("t.csv"), text).unwrap();
        assert_eq!(shown(&folder, "--data t.csv"), "2[1,2][0.5,-3]", "{}", text.escape_ascii());
    }
    fs::write(folder.path("t.txt"), forms[8]).unwrap();
    assert_eq!(shown(&folder, "--data t.txt"), "2[1,2][0.5,-3]");
}

#[test]
fn a_cell_that_is_not_a_number_is_named() {
    let folder = Folder::with_program(TWO_COLUMNS);
    for cell in ["NA", "NaN", "<0.5", "TRUE", "low", "2024-05-02", "1,234", "1e999"] {
        let text = format!("k,mass\r\n1,1\r\n\r\n2,\"{cell}\"\r\n");
        assert_refused(&folder, &[(&text, &format!("`mass` has `{cell}` in row 2 (line 4)"))]);
    }
    assert_refused(
        &folder,
        &[
            (
                "k,mass\n1,\n2,\n",
                "is blank in row 1 (line 2), and Stan has no missing values (2 of",
            ),
            ("k,mass\n1,1\n2.5,1\n", "k[2] is 2.5, but must be an integer"),
        ],
    );
}

#[test]
fn an_ambiguous_table_is_refused_with_the_cause() {
    assert_refused(
        &Folder::with_program(TWO_COLUMNS),
        &[
            ("k;mass\n1;0,5\n", "a comma may mark decimals or thousands"),
            ("k;mass\n1;1.234\n2;5\n", "`1.234` in row 1 (line 2), and between semicolons"),
            ("k,mass\n1,1\n,\n2,2\n", "`k` is blank in row 2 (line 3)"),
            ("k,mass\n1,1\n2,1,234\n", ":3: this row has 3 cells, but the header has 2"),
            ("k,mass,note\n1,1,\n2,1,234,\n", ":3: this row has 4 cells"),
            ("k,mass,note\n1,1,a\n2,1\n", ":3: this row has 2 cells"),
            ("k,mass,note\n1,1,\"a\n2,2,b\n", ":2: this row opens a quote"),
            ("site,k,mass\na,1,2\nb,2,3\nTotal,3,5\n\n", ":4: this row, `Total`, sums up"),
            ("k,mass,k\n1,1,1\n", "`k` is given twice, in columns 1 and 3"),
            ("K,mass\n1,1\n", "`k` is missing; is `K`"),
            ("k,Mass,MASS\n1,1,1\n", "`mass` is missing"),
            ("1,2\nk,mass\n1,1\n", ":2: the columns' names are here, below numbers"),
            ("1,2\n3,4\n", ":1: this line has only numbers"),
            ("k mass\n1 1\n", "its columns are `k mass`"),
            ("\n", "is empty"),
        ],
    );
}

#[test]
fn a_gap_in_one_column_may_be_an_observation() {
    let folder = Folder::with_program(ONE_COLUMN);
    folder.write("t.csv", "y\r\n1\r\n2\r\n\r\n \r\n");
    assert_eq!(shown(&folder, "--data t.csv"), "2[1,2]");
    let gap = "`y` is blank in row 2 (line 3)";
    let texts = ["y\n1\n\n2\n", "y\r\n1\r\n\r\n2\r\n", "y\n1\n\"\"\n", "y\r\n1\r\n\"\"\r\n"];
    assert_refused(&folder, &texts.map(|text| (text, gap)));
    assert_refused(&folder, &[("y\n1,5\n2,5\n", "decimal comma")]);
}

#[test]
fn numbered_columns_fill_a_matrix() {
    let program = "data { int N; int K; matrix[N, K] X; } transformed data { print(N, K, X); }";
    let folder = Folder::with_program(program);
    for header in ["X.2,X.1,X.3", "X[2],X[1],X[3]"] {
        folder.write("t.csv", &format!("{header}\n2,1,3\n5,4,6\n"));
        assert_eq!(shown(&folder, "--data t.csv"), "23[[1,2,3],[4,5,6]]");
    }
    let message = folder.fail(&format!("{SHOW} --data t.csv --data K=2"));
    assert_mentions(&message, &["`K` is 2 in --data K=2, but 3 by the `X` columns of t.csv"]);
    assert_refused(
        &folder,
        &[
            ("X.0,X.1\n1,2\n", "has `X.0` where its column 1 belongs"),
            ("X.1,X.3\n1,2\n", "has `X.3` where its column 2 belongs"),
            ("X,X.1\n1,2\n", "given twice, as `X` and as `X.1`"),
            ("X.1,X.2\n1,NA\n", "the column `X.2`, which has `NA` in row 1"),
        ],
    );
}

#[test]
fn sizes_are_inferred_and_shown_but_bounds_are_not() {
    let folder = groups();
    let (printed, notes) = folder.succeed(&format!("{SHOW} --data a.csv --data b.csv --data G=4"));
    assert!(printed.starts_with("324[1,2,2][0.5,1.5]\n"), "{printed}");
    assert_eq!(notes, "note: N = 3, from the rows of a.csv\nnote: J = 2, from the rows of b.csv\n");
    let message = folder.fail(&format!("{SHOW} --data a.csv --data b.csv"));
    assert_mentions(&message, &["a.csv, b.csv: `G` is missing", "add --data G=VALUE"]);

    folder.write("G=1", r#"{"G": 5, "N": 3}"#);
    let data = "--data a.csv --data G=1 --data J=2 --data u=[7,8]";
    assert_eq!(shown(&folder, data), "325[1,2,2][7,8]");
    let warning = folder.succeed(&format!("{SHOW} {data} --data n=3")).1;
    assert_eq!(warning, "warning: --data n=3 has none of the program's data variables\n");
}

#[test]
fn a_fault_is_put_down_to_its_source() {
    let folder = groups();
    folder.write("c.csv", "u\nNA\n");
    for (data, expected) in [
        ("b.csv --data G=2 --data N=4", "`N` is 4 in --data N=4, but 3 by the rows of a.csv"),
        ("b.csv --data G=2 --data u=[1,2]", "`u` is given twice, by b.csv and --data u=[1,2]"),
        ("b.csv --data G=2.5", "error: --data G=2.5: G is 2.5"),
        ("c.csv --data G=1", "error: a.csv: g[2] is 2"),
        ("c.csv --data G=1", "also: c.csv: `u` has `NA`"),
        ("b.csv --data G=1,2", "--data G=1,2: there is no such file"),
    ] {
        assert_mentions(&folder.fail(&format!("{SHOW} --data a.csv --data {data}")), &[expected]);
    }
    folder.write("m.stan", &GROUPS.replace("vector[J]", "vector[N]"));
    let message = folder.fail(&format!("{SHOW} --data a.csv --data b.csv"));
    assert_mentions(&message, &["`N` is 3 by the rows of a.csv", "but 2 by the rows of b.csv"]);
}

#[test]
fn a_fit_records_every_source_and_resumes_only_from_the_same() {
    let folder = groups();
    let line = "sample m.stan --data a.csv --data G=2 --data b.csv --chains 1 --warmup 50 --seed 1";
    folder.succeed(&format!("{line} --draws 30 -o whole"));
    folder.succeed(&format!("{line} --draws 10 -o part"));
    assert_mentions(&folder.read("part/chain_1.csv"), &[r#"file = ["a.csv",{"G":"2"},"b.csv"]"#]);

    fs::rename(folder.path("b.csv"), folder.path("moved.csv")).unwrap();
    assert_mentions(&folder.fail("resume part"), &["b.csv is gone"]);
    folder.write("b.csv", "id,u\na,0.5\nb,2.5\n");
    assert_mentions(&folder.fail("resume part"), &["b.csv is not as it was"]);
    assert_mentions(&folder.fail("resume part --data b.csv"), &["b.csv is not as it was"]);
    assert_mentions(&folder.fail("resume part --data moved.csv --data G=3"), &["--data G=3"]);
    folder.succeed("resume part --draws 20 --data moved.csv --data G=2");
    folder.succeed("resume part --draws 30");
    assert_eq!(folder.draws("part/chain_1.csv"), folder.draws("whole/chain_1.csv"));
}

#[test]
fn no_table_is_overwritten() {
    let (folder, table) = (groups(), "u\n1\n");
    folder.write("fit/chain_1.csv", table);
    folder.fail("sample m.stan --data a.csv --data G=2 --data fit/chain_1.csv -o fit --overwrite");
    assert_eq!(folder.read("fit/chain_1.csv"), table);
}
