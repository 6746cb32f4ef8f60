//! How clients hide their errors: in the view after a rollback, and in soft correction.

use std::ops::RangeInclusive;

use crate::codec::SoftCorrection;
use crate::error::Error;

/// How one kind of visible error, of position or of rotation, fades.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fade {
    rate: [f32; 2],
    blend: [f32; 2],
    pub thresholds: [f32; 2],
}

impl Fade {
    /// What is left of an error after some time.
    ///
    /// The error shrinks at a rate that depends on its size. This solves that equation exactly, so
    /// the result is the same however the time is cut into render frames.
    pub fn after(&self, error: f32, seconds: f32) -> f32 {
        let ([slow, fast], [near, far]) = (self.rate.map(f64::from), self.blend.map(f64::from));
        let (mut error, mut left) = (f64::from(error), f64::from(seconds));
        if error > far {
            let time = left.min((error / far).ln() / fast);
            (error, left) = (error * (-fast * time).exp(), left - time);
        }
        if error > near && left > 0.0 && far > near {
            // Here the rate is `base + slope * error`, and 1 / error grows by a linear law.
            let slope = (fast - slow) / (far - near);
            let base = Some(slow - slope * near)
                .filter(|it| it.abs() > 1e-6)
                .unwrap_or(1e-6);
            let ratio = (base / near + slope) / (base / error + slope);
            let time = left.min(ratio.ln() / base);
            error = 1.0 / ((base * time).exp() / error + slope * (base * time).exp_m1() / base);
            left -= time;
        }
        (error * (-slow * left).exp()) as f32
    }

    /// The same for a fade that is never faster than `speed`.
    pub fn limited_after(&self, error: f32, seconds: f32, speed: f32) -> f32 {
        let excess = error - self.error_at(speed);
        if excess <= 0.0 {
            return self.after(error, seconds);
        }
        let steady = seconds.min(excess / speed);
        self.after(error - speed * steady, seconds - steady)
    }

    /// The fastest that an error of this size can fade.
    pub fn top_speed(&self, error: f32) -> f32 {
        error * self.rate[1]
    }

    /// The size of the error that fades at `speed`.
    fn error_at(&self, speed: f32) -> f32 {
        let ([slow, fast], [near, far]) = (self.rate, self.blend);
        if speed <= slow * near {
            speed / slow
        } else if speed >= fast * far {
            speed / fast
        } else if far > near {
            // The root of `(base + slope * error) * error = speed`.
            let slope = (fast - slow) / (far - near);
            let base = slow - slope * near;
            (2.0 * speed / (base + (base * base + 4.0 * slope * speed).sqrt())).clamp(near, far)
        } else {
            near
        }
    }

    fn check(&self, names: [&'static str; 3]) -> Result<(), Error> {
        let [rate, blend, thresholds] = names;
        let ordered = |[least, most]: [f32; 2]| least >= 0.0 && least <= most;
        if !(ordered(self.rate) && self.rate[0] > 0.0 && self.rate[1].is_finite()) {
            return Err(Error::setting(
                rate,
                "must be positive and finite, the lesser first",
            ));
        }
        if !(ordered(self.blend) && self.blend[0] > 0.0 && self.blend[1].is_finite()) {
            return Err(Error::setting(
                blend,
                "must be positive and finite, the lesser first",
            ));
        }
        if !ordered(self.thresholds) {
            return Err(Error::setting(
                thresholds,
                "must not be negative, the lesser first",
            ));
        }
        Ok(())
    }
}

/// How the view hides the jump that a correction, or a change of parent or timeline, makes in a
/// [`PredictedTransform`](crate::PredictedTransform). The simulation never sees it.
///
/// The jump becomes an offset, which fades. An error at the start of the *blend* range or below
/// fades at the lower *rate*, and one at its end or above at the higher. A jump outside the
/// *thresholds* is shown at once: it is too small to see, or too large to hide.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[doc(alias = "TransformInterpolationSettings")]
pub struct Smoothing {
    pub(crate) position: Fade,
    /// In degrees.
    pub(crate) rotation: Fade,
    pub(crate) enabled: bool,
}

impl Default for Smoothing {
    fn default() -> Self {
        let rate = [3.3, 10.0];
        Self {
            position: Fade {
                rate,
                blend: [0.25, 4.0],
                thresholds: [0.025, 5.0],
            },
            rotation: Fade {
                rate,
                blend: [5.0, 30.0],
                thresholds: [1.5, 52.0],
            },
            enabled: true,
        }
    }
}

impl Smoothing {
    /// Shows every jump.
    pub fn off() -> Self {
        Self {
            enabled: false,
            ..Self::default()
        }
    }

    /// Per second. The default is 3.3 to 10.
    #[doc(alias = "correctionRateMinMax")]
    pub fn position_rate(mut self, per_second: RangeInclusive<f32>) -> Self {
        self.position.rate = per_second.into_inner().into();
        self
    }

    /// In metres. The default is 0.25 to 4.
    #[doc(alias = "correctionBlendMinMax")]
    pub fn position_blend(mut self, metres: RangeInclusive<f32>) -> Self {
        self.position.blend = metres.into_inner().into();
        self
    }

    /// In metres. The default is 0.025 to 5.
    #[doc(alias = "teleportThresholdMinMax")]
    pub fn position_thresholds(mut self, metres: RangeInclusive<f32>) -> Self {
        self.position.thresholds = metres.into_inner().into();
        self
    }

    /// Per second. The default is 3.3 to 10.
    #[doc(alias = "correctionRateMinMax")]
    pub fn rotation_rate(mut self, per_second: RangeInclusive<f32>) -> Self {
        self.rotation.rate = per_second.into_inner().into();
        self
    }

    /// In degrees. The default is 5 to 30.
    #[doc(alias = "correctionBlendMinMax")]
    pub fn rotation_blend(mut self, degrees: RangeInclusive<f32>) -> Self {
        self.rotation.blend = degrees.into_inner().into();
        self
    }

    /// In degrees. The default is 1.5 to 52.
    #[doc(alias = "teleportThresholdMinMax")]
    pub fn rotation_thresholds(mut self, degrees: RangeInclusive<f32>) -> Self {
        self.rotation.thresholds = degrees.into_inner().into();
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.position
            .check(["position_rate", "position_blend", "position_thresholds"])?;
        self.rotation
            .check(["rotation_rate", "rotation_blend", "rotation_thresholds"])
    }
}

pub(crate) fn check_soft_correction(soft: &SoftCorrection) -> Result<(), Error> {
    let values = [
        ("rate", soft.rate),
        ("velocity_rate", soft.velocity_rate),
        ("snap_distance", soft.snap_distance),
        ("snap_angle", soft.snap_radians),
    ];
    match values
        .iter()
        .find(|(_, value)| value.is_nan() || *value <= 0.0)
    {
        Some((setting, _)) => Err(Error::setting(
            setting,
            "of soft correction must be positive",
        )),
        None => Ok(()),
    }
}
