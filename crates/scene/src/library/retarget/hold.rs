//! Finds the least sideways push on a foot that keeps it from sliding while it is planted.
//!
//! The push `c` has the least `sum of (stiffness * (its change - the wanted change))^2 / step + c^2 * step`. A planted foot
//! is very stiff, and a swinging one lets go within a few frames, so nothing jerks when a foot lands or lifts.

use glam::DVec2;

/// In seconds: about how long a push takes to fade.
const PLANTED: f64 = 30.0;
const SWINGING: f64 = 0.08;

/// From one pose to the next.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub seconds: f64,
    /// How far the foot would slide, if it is planted.
    pub slide: Option<DVec2>,
}

/// The push at each pose, of which there is one more than there are steps. A loop gets the same one at both ends.
pub fn pushes(steps: &[Step], is_loop: bool) -> Vec<DVec2> {
    if !is_loop || steps.is_empty() {
        return solve(steps);
    }
    let middle = solve(&steps.repeat(3)).split_off(steps.len());
    let (gap, count) = (middle[steps.len()] - middle[0], steps.len());
    (0..=count).map(|pose| middle[pose] - gap * pose as f64 / count as f64).collect()
}

/// The equations are tridiagonal, so one sweep each way solves them.
fn solve(steps: &[Step]) -> Vec<DVec2> {
    let seconds = |step: &Step| step.seconds.max(1e-4);
    let spring = |step: &Step| {
        let stiffness = if step.slide.is_some() { PLANTED } else { SWINGING };
        stiffness * stiffness / seconds(step)
    };
    let mut diagonal = vec![1e-9; steps.len() + 1];
    let mut pushes = vec![DVec2::ZERO; steps.len() + 1];
    for (pose, step) in steps.iter().enumerate() {
        let (spring, slide) = (spring(step), step.slide.unwrap_or_default());
        diagonal[pose] += spring + seconds(step) / 2.0;
        pushes[pose] += slide * spring;
        let carried = spring / diagonal[pose];
        diagonal[pose + 1] = spring + seconds(step) / 2.0 - spring * carried;
        pushes[pose + 1] = pushes[pose] * carried - slide * spring;
    }
    pushes[steps.len()] /= diagonal[steps.len()];
    for (pose, step) in steps.iter().enumerate().rev() {
        pushes[pose] = (pushes[pose] + pushes[pose + 1] * spring(step)) / diagonal[pose];
    }
    pushes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_planted_foot_is_pushed_back_evenly_and_let_go_when_it_swings() {
        let planted = Step { seconds: 0.1, slide: Some(DVec2::X) };
        let found = pushes(&[planted; 4], false);
        assert!(
            found.iter().zip([2.0, 1.0, 0.0, -1.0, -2.0]).all(|(push, wanted)| (push.x - wanted).abs() < 1e-3),
            "{found:?}"
        );

        let stride = [&[planted; 4][..], &[Step { slide: None, ..planted }; 12]].concat();
        let found = pushes(&stride, true);
        assert!(
            (found[0].x - 2.0).abs() < 1e-2 && found[10].x.abs() < 1e-2 && found[0].abs_diff_eq(found[16], 1e-12),
            "{found:?}"
        );
    }
}
