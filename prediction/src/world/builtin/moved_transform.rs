//! The encoding of a transform together with the velocity that moves it.
//!
//! ```text
//! four flags  linear  angular  position  rotation     at medium accuracy
//! clear flags  the two as a struct                    if their settings have changed
//! the two as a struct                                 against any other baselines
//! ```

// Reached only through the hidden module.
#![allow(missing_docs)]

use glam::Vec3;

use super::accuracy::{Accurate, FloatAccuracy, Measure};
use super::pose::Pose;
use super::transform::PredictedTransform;
use crate::codec::{
    Baselines, BitReader, BitWriter, Data, DecodeError, MaskReader, MaskWriter, Motion, Options,
    PartFlags, PoseOutlook, decode_or_forecast,
};

const NONE: &Options = &Options::NONE;
/// Where not everything is a surprise, it is mostly the spin that is not.
const FLAGS: PartFlags<4> = PartFlags {
    usual: &[[true, false, true, false], [true, false, true, true]],
};

/// A measure of how fast a pose changes.
pub trait Velocities: Measure {
    /// In metres and radians a second, in world space.
    fn in_three_dimensions(velocity: &Accurate<Self>) -> [Vec3; 2];
}

/// The baselines of the two. Generated code uses it for a field with `__moved_by`.
pub struct MovedTransform<'a, M: Velocities> {
    pub transforms: Baselines<'a, PredictedTransform>,
    pub velocities: Baselines<'a, Accurate<M>>,
}

impl<M: Velocities> MovedTransform<'_, M> {
    #[inline]
    fn is_medium(&self) -> bool {
        let (transforms, velocities) = (self.transforms.all(), self.velocities.all());
        let accuracies = [
            transforms.map(|it| it.accuracy()),
            velocities.map(|it| it.accuracy),
        ];
        accuracies == [[FloatAccuracy::Medium; 3]; 2] && self.transforms.trend.is_timed()
    }

    /// None if a part of the position was sent unrounded.
    #[inline]
    fn outlook(&self, velocity: &Accurate<M>) -> Option<PoseOutlook<'static>> {
        let vectors =
            [velocity, self.velocities.newest, self.velocities.middle].map(M::in_three_dimensions);
        let motion = |part: usize| Motion::new(vectors.map(|it| it[part]), &M::MEDIUM[part]);
        let poses = self.transforms.map(|it| &it.pose);
        let parts = (poses.map(|it| &it.linear), poses.map(|it| &it.angular));
        PoseOutlook::new(parts, [motion(0)?, motion(1)?], &Pose::MEDIUM)
    }

    #[inline]
    pub fn encode(
        self,
        transform: &PredictedTransform,
        velocity: &Accurate<M>,
        out: &mut BitWriter,
    ) -> bool {
        let newest = self.transforms.newest;
        let is_alike = [transform.accuracy(), velocity.accuracy] == [FloatAccuracy::Medium; 2]
            && transform.is_relative() == newest.is_relative();
        if self.is_medium() && is_alike {
            return FLAGS.write(out, |out| {
                let [linear, angular] = velocity.encode_parts(self.velocities, out);
                let [moved, turned] = match self.outlook(velocity) {
                    Some(it) => [
                        it.encode_position(transform.position(), out),
                        it.encode_rotation(transform.rotation(), out),
                    ],
                    None => transform
                        .pose
                        .encode_parts(self.transforms.map(|it| &it.pose), out),
                };
                [linear, angular, moved, turned]
            });
        }
        if self.is_medium() {
            FLAGS.write_clear(out);
        }
        let mut mask = MaskWriter::begin(2, out);
        mask.mark(0, transform.encode(self.transforms, NONE, out), out);
        mask.mark(1, velocity.encode(self.velocities, NONE, out), out);
        mask.finish(out)
    }

    #[inline]
    pub fn decode(
        self,
        transform: &mut PredictedTransform,
        velocity: &mut Accurate<M>,
        changed: bool,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let flags = if changed && self.is_medium() {
            FLAGS.read(reader)?
        } else {
            [false; 4]
        };
        if !changed && !reader.is_lossless() {
            self.forecast(transform, velocity);
            return Ok(());
        }
        if flags == [false; 4] {
            let mask = MaskReader::begin_group(changed, 2, reader)?;
            decode_or_forecast(
                transform,
                mask.changed(0, reader),
                self.transforms,
                NONE,
                reader,
            )?;
            return decode_or_forecast(
                velocity,
                mask.changed(1, reader),
                self.velocities,
                NONE,
                reader,
            );
        }
        let [linear, angular, moved, turned] = flags;
        (*transform, *velocity) = (*self.transforms.newest, *self.velocities.newest);
        velocity.decode_parts([linear, angular], self.velocities, reader)?;
        let Some(it) = self.outlook(velocity) else {
            return transform.pose.decode_parts(
                [moved, turned],
                self.transforms.map(|it| &it.pose),
                reader,
            );
        };
        transform.pose.linear = if moved {
            it.decode_position(reader)?
        } else {
            it.position()
        };
        transform.pose.angular = if turned {
            it.decode_rotation(reader)?
        } else {
            it.rotation()
        };
        Ok(())
    }

    #[inline]
    pub fn forecast(self, transform: &mut PredictedTransform, velocity: &mut Accurate<M>) {
        velocity.forecast(self.velocities, NONE);
        *transform = *self.transforms.newest;
        if transform.same(self.transforms.middle) {
            return;
        }
        match self.is_medium().then(|| self.outlook(velocity)).flatten() {
            Some(it) => {
                (transform.pose.linear, transform.pose.angular) = (it.position(), it.rotation())
            }
            None => transform.forecast(self.transforms, NONE),
        }
    }
}
