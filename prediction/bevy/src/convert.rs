//! Between the two versions of glam.

use bevy_transform::components::Transform;
use prediction::Pose;

/// Converts a vector or rotation of `prediction::math`, or a `Pose`, to Bevy's type.
pub trait ToBevy {
    /// Bevy's type.
    type Output;

    /// The same value, bit for bit.
    #[must_use]
    fn to_bevy(self) -> Self::Output;
}

/// Converts a vector or rotation of Bevy's to the type in `prediction::math`.
pub trait ToPrediction {
    /// The type in `prediction::math`.
    type Output;

    /// The same value, bit for bit.
    #[must_use]
    fn to_prediction(self) -> Self::Output;
}

macro_rules! convert {
    ($($name:ident),*) => {$(
        impl ToBevy for prediction::math::$name {
            type Output = bevy_math::$name;

            #[inline]
            fn to_bevy(self) -> Self::Output {
                Self::Output::from_array(self.to_array())
            }
        }

        impl ToPrediction for bevy_math::$name {
            type Output = prediction::math::$name;

            #[inline]
            fn to_prediction(self) -> Self::Output {
                Self::Output::from_array(self.to_array())
            }
        }
    )*};
}

convert!(Vec2, Vec3, Vec3A, Vec4, Quat, DVec2, DVec3, DVec4, DQuat);
convert!(IVec2, IVec3, IVec4, UVec2, UVec3, UVec4);

impl ToBevy for Pose {
    type Output = Transform;

    #[inline]
    fn to_bevy(self) -> Transform {
        Transform::from_translation(self.position.to_bevy()).with_rotation(self.rotation.to_bevy())
    }
}
