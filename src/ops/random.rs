//! Random numbers. A generator is an array on the device, so each replay of a recording draws new ones.

use super::axes::Axes;
use super::lowering::{Parameter, Target};
use super::prelude::*;

const SOURCE: &str = cuda_source!("lines.cuh", "philox.cuh", "random.cu");
/// As in random.cu.
const THREADS: usize = 256;
const BYTES_PER_COUNTER: usize = 16;

operation! {
    /// Fills `target`, which is f32 or f64, with numbers that are uniform between `low` and `high`. `generator` is two
    /// u64: a seed, and a counter that starts as 0 and that each draw advances.
    RandomUniform as keel_random_uniform { generator: View, target: Target, low: f64, high: f64 }
    dotnet RandomNumbers by_hand;
    example(generator, coordinates, 0.0, 1.0);
}

operation! {
    /// Like keel_random_uniform, with numbers from a normal distribution.
    RandomNormal as keel_random_normal { generator: View, target: Target, mean: f64, deviation: f64 }
    dotnet RandomNumbers by_hand;
    example(generator, coordinates, 0.0, 1.0);
}

operation! {
    /// Like keel_random_uniform, with whole numbers from `low` to `high`, both included. `target` is of any real type
    /// that holds them all.
    RandomIntegers as keel_random_integers { generator: View, target: Target, low: i64, high: i64 }
    dotnet RandomNumbers by_hand;
    example(generator, gray, 1, 6);
}

fn checked_target(generator: &Layout, target: Option<&Layout>) -> Result<Layout> {
    ensure!(
        generator.dtype == DType::U64 && generator.shape() == [2],
        InvalidArgument,
        "generator is {generator}, but must be u64[2]: a seed, and a counter that starts as 0"
    );
    Ok(*target.expect("it has a target"))
}

fn checked_floats(generator: &Layout, target: Option<&Layout>, numbers: &[(&str, f64)]) -> Result<Layout> {
    let target = checked_target(generator, target)?;
    ensure!(matches!(target.dtype, DType::F32 | DType::F64), Unsupported, "target is {target}; it must be f32 or f64");
    for (name, value) in numbers {
        let is_finite = if target.dtype == DType::F32 { (*value as f32).is_finite() } else { value.is_finite() };
        ensure!(is_finite, InvalidArgument, "{name} is {value:e}; it must be a finite {}", target.dtype);
    }
    Ok(target)
}

impl Operation for RandomUniform {
    const DESTINATION: &'static str = "target";

    fn describe(&self, target: Option<&Layout>) -> Result<Layout> {
        let Self { generator, low, high, .. } = *self;
        let target = checked_floats(&generator, target, &[("low", low), ("high", high), ("high - low", high - low)])?;
        ensure!(low <= high, InvalidArgument, "low is {low} and high is {high}; low cannot be the greater");
        Ok(target)
    }

    fn lower(&self, steps: &mut Steps, target: View) -> Result {
        draw_floats(steps, "draw_uniform", &self.generator, &target, [self.low, self.high - self.low])
    }
}

impl Operation for RandomNormal {
    const DESTINATION: &'static str = "target";

    fn describe(&self, target: Option<&Layout>) -> Result<Layout> {
        let Self { generator, mean, deviation, .. } = *self;
        let target = checked_floats(&generator, target, &[("mean", mean), ("deviation", deviation)])?;
        ensure!(deviation >= 0.0, InvalidArgument, "deviation is {deviation}; it cannot be negative");
        Ok(target)
    }

    fn lower(&self, steps: &mut Steps, target: View) -> Result {
        draw_floats(steps, "draw_normal", &self.generator, &target, [self.mean, self.deviation])
    }
}

impl Operation for RandomIntegers {
    const DESTINATION: &'static str = "target";

    fn describe(&self, target: Option<&Layout>) -> Result<Layout> {
        let Self { generator, low, high, .. } = *self;
        let target @ Layout { dtype, .. } = checked_target(&generator, target)?;
        ensure!(dtype.class() != Class::Complex, Unsupported, "target is {target}; it must be of a real type");
        ensure!(low <= high, InvalidArgument, "low is {low} and high is {high}; low cannot be the greater");
        let exact = match dtype {
            DType::F16 => 1 << 11,
            DType::F32 => 1 << 24,
            DType::F64 => 1 << 53,
            _ => u64::MAX,
        };
        for (name, end) in [("low", low), ("high", high)] {
            ensure!(
                end.unsigned_abs() <= exact,
                InvalidArgument,
                "{name} is {end}, but {dtype} holds every whole number only up to {exact}"
            );
            Scalar::Integer(end.into()).encode(dtype).map_err(|error| error.about(name))?;
        }
        Ok(target)
    }

    fn lower(&self, steps: &mut Steps, target: View) -> Result {
        let span = self.high.abs_diff(self.low);
        // With 32 bits to spare, no value is likelier than another by more than one part in 2^32.
        let per_counter = if u32::try_from(span).is_ok() { 2 } else { 1 };
        let name = template!("draw_integers", target.dtype, per_counter);
        // SAFETY: these are its own two parameters.
        unsafe { draw(steps, &name, &self.generator, &target, per_counter, [&self.low, &span.wrapping_add(1)]) }
    }
}

fn draw_floats(steps: &mut Steps, kernel: &str, generator: &View, target: &View, numbers: [f64; 2]) -> Result {
    let (name, singles) = (template!(kernel, target.dtype), numbers.map(|number| number as f32));
    let own = [0, 1].map(|at| if target.dtype == DType::F32 { &singles[at] as &dyn Parameter } else { &numbers[at] });
    // SAFETY: both kernels for floats take two numbers of the target's type.
    unsafe { draw(steps, &name, generator, target, BYTES_PER_COUNTER / target.dtype.size(), own) }
}

/// # Safety
/// The kernel must take a `Draw` and then its `own` parameters, and be for the target's type.
unsafe fn draw(
    steps: &mut Steps,
    name: &str,
    generator: &View,
    target: &View,
    per_counter: usize,
    own: [&dyn Parameter; 2],
) -> Result {
    let (axes, counters) = (Axes::of(target, std::iter::empty()), target.count().div_ceil(per_counter));
    let (seed, drawn) = (generator.pointer(), generator.pointer().moved_by(generator.strides()[0]));
    let draw = Struct(&[&axes.shape(&[]), &axes.strided(target, 0), &seed, &drawn, &target.count()]);
    steps.update(generator);
    // SAFETY: the caller's promise; the walk stays within the target, and the generator has two elements.
    unsafe {
        steps.launch(SOURCE, name, grid([counters.div_ceil(THREADS), 1, 1], THREADS), &[&draw, own[0], own[1]])?;
        steps.launch(SOURCE, "advance_generator", grid([1, 1, 1], 1), &[&drawn, &counters])
    }
}
