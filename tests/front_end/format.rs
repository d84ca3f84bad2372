//! The formatter: its layout, its upgrades, and what holds wherever comments and line ends fall.

use insta::assert_snapshot;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use stannic::check::format;
use stannic::syntax::Sources;
use stannic::syntax::format::Options;

use crate::removed::OLD;
use crate::valid;

fn try_format(text: &str, options: Options) -> Result<String, String> {
    format(Sources::from_text("test.stan", text), &options).map(|formatted| formatted.text)
}

/// The formatted text, which must be a fixed point.
#[track_caller]
fn formatted(text: &str, options: Options) -> String {
    let run = |text| try_format(text, options).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let once = run(text);
    let twice = run(&once);
    assert!(once == twice, "{options:?}\n{text}\n----\n{once}\n----\n{twice}");
    once
}

fn upgraded(text: &str) -> String {
    let text = formatted(text, Options { deprecations: true, ..Options::default() });
    assert_eq!(valid(&text).notes, [""; 0]);
    text
}

/// Every construct, old and new, with a blank between any two tokens.
const EVERYTHING: &str = r#"
functions { real [ , ] same ( real [ , ] x ) ; real [ , ] same ( real [ , ] x ) { return x ; }
  void show ( data array [ ] int k , tuple ( real , int ) t ) { print ( "k=" , k , t .1 ) ; return ; }
  real tilt_log ( real y , real a ) { return - y * a ; } real twice ( real x ) { return 2 * x ; } }
data { int < lower = 0 , upper = 9 > N ; array [ N ] tuple ( real , vector [ N ] ) t ; }
transformed data { }
parameters { simplex [ N ] p ; real < lower = - 1.5e-3 > old [ 2 , N ] ; }
model { real a = 1 , b = ( ( 2 ) ) ; matrix [ 2 , 2 ] m ; ( a , b ) = ( t [ 1 ] .1 , N ? 1 : N ? 2 : 3 ) ;
  for ( n in 1 : ( N + 1 ) ) if ( n > 1 && ! a ) a += p ' * p ; else if ( n ) continue ; else { break ; }
  for ( x in { 1 , 2 } ) while ( a ) ; m [ : ] [ 1 ] <- [ a , b ] ; m .*= m [ , ] ; { }
  profile ( "p" ) { a ~ normal ( p [ 2 : ] , 1 ) T [ 0 , ] ; b ~ tilt ( get_real ( 2i ) ) ; }
  increment_log_prob ( if_else ( N , twice ( a ) , b ) + normal_log ( a , 0 , 1 ) ^ 2 ) ;
  target += normal_lpdf ( a | if_else ( N , a , b ) * target ( ) , 1 ) ; }"#;

#[test]
fn every_construct_is_laid_out() {
    assert_snapshot!(formatted(EVERYTHING, Options::default()));
}

#[test]
fn every_construct_is_made_canonical() {
    assert_snapshot!(formatted(EVERYTHING, Options::default().canonical()));
}

#[test]
fn comments_keep_their_places_and_long_lines_are_filled() {
    let text = "// Heading.\n\n\n
functions {
        /**
         * Moves as a whole.
         */
        real f(real first_argument, // about the first
 real second_argument /* about the second */);
}
parameters { // beside the brace

 real location; // beside the line


 // above the line
 real<lower=0> scale;
 // last
}
model {
if (location > 0) { scale ~ exponential(1); }
// before else
else scale ~ exponential(2); // after
target += normal_lpdf(location | location * scale + f(location, scale), scale * scale) + location;
real a_rather_long_name_for_a_variable = f(location * scale, scale * scale + location);
}";
    let options = Options { line_length: 56, ..Options::default() };
    assert_snapshot!(formatted(text, options));
    let bare = formatted(text, Options { strip_comments: true, ..options });
    assert!(!bare.contains('/'), "{bare}");
}

#[test]
fn an_upgrade_gives_the_same_typed_program() {
    let old = "functions { real[,] same(real[,] x) { return x; } }
        data { int<lower=0> y[3]; int k[2]; } # counts
        parameters { real<lower=if_else(y[1], 0, 1)> mu; matrix[3, 3] w; }
        model {
          matrix[3, 3] m[2];
          m[1][k][:] <- w[k];
          increment_log_prob(poisson_log(y, mu) * if_else(y[1] ? 1 : 0, fabs(mu), get_lp()));
          target += normal_cdf(mu, 0, 1) + normal_ccdf_log(mu, 0, 1) + multiply_log(mu, 2);
        }";
    assert_eq!(valid(&upgraded(old)).program.to_string(), valid(old).program.to_string());
}

#[test]
fn upgrades_rename_and_convert_where_they_must() {
    let more = "functions {
          real qr(matrix x) { return 1; }
          real safe_log(real x) { return log(x); }
          real yule_simon_lpmf(int n, real a) { return -n * a; }
          real tally_log(int n, real a) { return poisson_lupmf(n | a); }
        }
        data { int n; int k[2]; row_vector[2] points[3]; real upper; real upper_; }
        model {
          n ~ yule_simon(qr([[1]]) + safe_log(fabs(n + 1) / 2 + sum(fabs(k))));
          target += tally_log(n, upper) + sum(cov_exp_quad(points, 1.0, 1.0));
          while (!upper || if_else(n, upper, upper_)) break;
        }";
    assert_snapshot!(upgraded(OLD) + "\n" + &upgraded(more));
}

#[test]
fn an_upgrade_that_would_call_another_function_is_refused() {
    let text = "functions {
          real f_log(real y, real a) { return 1; }
          real f_lpdf(real y, int a) { return 2; }
        }
        model { 1.0 ~ f(1.0); target += f_log(1.0, 1); }";
    let error = try_format(text, Options::default().canonical()).unwrap_err();
    assert!(error.contains("by hand") && error.contains("`f_log`"), "{error}");
}

#[test]
fn comments_anywhere_are_kept_and_change_nothing_else() {
    let tokens: Vec<&str> = EVERYTHING.split_whitespace().collect();
    let expected = [Options::default(), Options::default().canonical()]
        .map(|options| (options, valid(&formatted(EVERYTHING, options)).program.to_string()));
    let comments = [
        "// @\n",
        "#@ \n\n",
        "/*@*/",
        "/* @ */\n",
        "/* @\n\t more\n*/",
        "/* @\n        * é\n\n      */ ",
    ];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (options, program) in expected.iter().cycle().take(60) {
        let (mut text, mut count) = (String::new(), 0);
        let rate = random.random_range(0.0..0.5);
        for token in &tokens {
            text += token;
            text += [" ", " ", " ", "\n", "\n\n\t", "\r\n   "].choose(&mut random).unwrap();
            while random.random_bool(rate) {
                text += &comments.choose(&mut random).unwrap().replace('@', &format!("<{count}>"));
                count += 1;
            }
        }
        let line_length = random.random_range(0..120);
        let result = formatted(&text, Options { line_length, ..*options });
        assert!((0..count).all(|n| result.matches(&format!("<{n}>")).count() == 1), "{result}");
        assert_eq!(&valid(&result).program.to_string(), program, "{result}");
    }
}
