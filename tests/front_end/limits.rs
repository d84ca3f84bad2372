//! Deep, long and damaged programs get an answer, never a crash.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use stannic::syntax::{DEEPEST_NESTING, MOST_OPERATORS};

use crate::try_compile;

/// Compiles and prints on a quarter of the stack that the binary has.
fn on_a_large_stack(text: String) -> Result<String, String> {
    let work = move || try_compile(&text).map(|compiled| compiled.program.to_string());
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
        if let Err(error) = try_compile(&text) {
            assert!(error.contains("test.stan:") && !error.contains("bug"), "{text}\n{error}");
        }
    }
}
