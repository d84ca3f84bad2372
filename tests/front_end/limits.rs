//! Deep, long and damaged programs get an answer, never a crash.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use stannic::check::{format, lint};
use stannic::syntax::format::{Options, lay_out};
use stannic::syntax::{DEEPEST_NESTING, MOST_OPERATORS, Sources, parse};

use crate::try_compile;

/// Compiles, lints, prints and lays out on a quarter of the stack that the binary has.
fn on_a_large_stack(text: String) -> Result<String, String> {
    let work = move || {
        let program = try_compile(&text)?.program;
        lint(&program);
        let printed = program.to_string();
        let mut sources = Sources::from_text("test.stan", &text);
        let laid_out = lay_out(&parse(&mut sources).unwrap(), &sources, &Options::default());
        assert!(laid_out.len() < 500 * text.len());
        Ok(printed)
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(work).unwrap().join().unwrap()
}

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_past_it() {
    type Nest = fn(usize) -> String;
    let shapes: [(usize, Nest); 9] = [
        (DEEPEST_NESTING, |n| format!("x = {}1{};", "(".repeat(n), ")".repeat(n))),
        (DEEPEST_NESTING, |n| format!("x = {}1{};", "exp(".repeat(n), ")".repeat(n))),
        (DEEPEST_NESTING, |n| format!("{}x = 1;{}", "{".repeat(n), "}".repeat(n))),
        (DEEPEST_NESTING, |n| format!("{}x = 1;", "while (1) ".repeat(n))),
        (DEEPEST_NESTING, |n| format!("{}x = 1;", "if (1) { x = 2; } else ".repeat(n))),
        (DEEPEST_NESTING, |n| format!("x = {}1;", "1 ? {2}[1] : ".repeat(n))),
        (MOST_OPERATORS, |n| format!("x = {}1;", "x + ".repeat(n))),
        (MOST_OPERATORS, |n| format!("x = {}1;", "x ^ ".repeat(n))),
        (MOST_OPERATORS, |n| format!("x = {}1;", "-".repeat(n))),
    ];
    for (limit, shape) in shapes {
        let compile = |n| on_a_large_stack(format!("model {{ real x; {} }}", shape(n)));
        compile(limit - 5).unwrap();
        let error = compile(limit * 10).unwrap_err();
        assert!(error.contains(&format!("more than {limit}")) && error.len() < 400, "{error}");
    }
}

#[test]
fn types_and_calls_are_accepted_up_to_their_limits() {
    type Shape = fn(usize) -> String;
    let shapes: [(usize, Shape); 4] = [
        (100, |n| format!("model {{ array[{}1] real x; }}", "1, ".repeat(n - 1))),
        (100, |n| format!("model {{ print({}1{}); }}", "(".repeat(n), ", 1)".repeat(n))),
        (1_000, |n| format!("model {{ print(({}1)); }}", "1, ".repeat(n - 1))),
        (1_000, |n| {
            let parameters: String = (1..n).map(|k| format!("int a{k}, ")).collect();
            let arguments = "1, ".repeat(n - 1);
            format!("functions {{ void f({parameters}int z) {{ }} }} model {{ f({arguments}1); }}")
        }),
    ];
    for (limit, shape) in shapes {
        on_a_large_stack(shape(limit)).unwrap();
        let error = on_a_large_stack(shape(limit + 1)).unwrap_err();
        assert!(error.contains(&format!("more than {limit} ")), "{error}");
    }
}

#[test]
fn a_long_flat_program_is_not_nested() {
    let statements = "if (x > 0) x = x > 1 ? 1 : 2; else { x = 3; }\n";
    let text = format!("model {{ real x; {} }}", statements.repeat(2 * DEEPEST_NESTING));
    assert_eq!(on_a_large_stack(text).unwrap().matches("else").count(), 2 * DEEPEST_NESTING);
}

#[test]
fn damaged_programs_are_accepted_or_refused_with_a_line() {
    let original = r#"functions { real f_lpdf ( real y , data array [ ] int k ) { return y ; } }
        data { int < lower = 0 > N ; array [ N ] tuple ( real , vector [ N ] ) t ; }
        parameters { simplex [ N ] p ; real old [ 2 ] ; } /* é */
        model { real a ; real b ; ( a , b ) = ( t [ 1 ] .1 , N ? 1 : 2 ) ; // note
          for ( n in 1 : N ) if ( n > 1 && ! n ) a += p ' * p ; else print ( "é" , [ a ] ) ;
          a ~ normal ( p [ 2 : ] , 1 ) T [ 0 , ] ; target += f_lpdf ( a | { 1 } ) ; }"#;
    try_compile(original).unwrap();
    let tokens: Vec<&str> = original.split(' ').filter(|token| !token.is_empty()).collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..5_000 {
        let mut damaged = tokens.clone();
        for _ in 0..random.random_range(1..3) {
            let position = random.random_range(0..damaged.len());
            let token = tokens[random.random_range(0..tokens.len())];
            match random.random_range(0..10) {
                0 => damaged.truncate(position + 1),
                1..4 => damaged[position] = "",
                4..7 => damaged[position] = token,
                _ => damaged.insert(position, token),
            }
        }
        let text = damaged.join(" ");
        let options = Options::default().canonical();
        if let Err(error) = format(Sources::from_text("test.stan", &text), &options) {
            assert!(error.contains("test.stan:") && !error.contains("bug"), "{text}\n{error}");
        }
    }
}
