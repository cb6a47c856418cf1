//! A finished recording, with a place for each of its arrays.

use super::blobs::{self, BlobCount, COUNT_BYTES};
use super::packing::{self, Need};
use crate::array::{ArrayRef, Layout};
use crate::base::{Result, ensure, error, text};
use crate::client::{Call, ReplayHook};
use crate::memory::tape::{ALIGNMENT, Action, Buffer, Origin, Role, Step, Tape};
use crate::memory::{Access, Lease, Operand, StorageRef};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

pub struct Schedule {
    pub steps: Vec<Step>,
    /// For each of the tape's buffers that a step, an input or an output uses.
    pub places: Vec<Option<BufferLocation>>,
    pub inputs: Vec<Input>,
    outputs: Vec<(Output<Field>, Origin)>,
    output_numbers: BTreeMap<String, usize>,
    /// For each of the tape's tables, unless nothing uses it.
    pub blob_counts: Vec<Option<BlobCount>>,
    /// By the address of the storage, which is the order that a lease takes them in.
    existing: Vec<(StorageRef, Access)>,
    pub replay_hooks: Vec<Arc<dyn ReplayHook>>,
    /// A slot's memory. The outputs for the host and the counts of blobs come first, so that one copy takes them all.
    pub frame_bytes: usize,
    pub download_bytes: usize,
    pub temporary_bytes: usize,
}

#[derive(Clone, Copy)]
pub enum BufferLocation {
    InFrame(usize),
    Temporary(usize),
    /// By its number among those.
    Existing(usize),
}

/// A gapless array in a slot's memory.
#[derive(Clone, Copy)]
pub struct Field {
    pub offset: usize,
    pub layout: Layout,
}

pub struct Input {
    pub field: Field,
    /// Where kernels take it by value, for which the host must know it: each step, and the byte of its arguments.
    pub by_value: Vec<(usize, usize)>,
    /// Whether the frame reads it from the slot's memory, and whether it writes it there.
    pub is_in_memory: bool,
    pub is_written: bool,
}

#[derive(Clone)]
pub struct Output<P> {
    pub name: String,
    pub place: P,
    pub stays_on_device: bool,
}

/// Gives buffers their places in a slot's memory, one after another.
struct FramePlacer<'a> {
    buffers: &'a [Buffer],
    places: Vec<Option<BufferLocation>>,
    bytes: usize,
}

impl FramePlacer<'_> {
    /// Returns its offset. A buffer that has one keeps it.
    fn place(&mut self, buffer: usize) -> usize {
        if let Some(BufferLocation::InFrame(offset)) = self.places[buffer] {
            return offset;
        }
        let offset = self.bytes;
        self.places[buffer] = Some(BufferLocation::InFrame(offset));
        self.bytes = offset.saturating_add(room_for(&self.buffers[buffer]));
        offset
    }
}

fn room_for(buffer: &Buffer) -> usize {
    buffer.storage.bytes.next_multiple_of(ALIGNMENT)
}

/// For each buffer, the steps from the first that uses it to the last.
fn spans(tape: &Tape) -> Vec<Option<RangeInclusive<usize>>> {
    let mut spans: Vec<Option<RangeInclusive<usize>>> = vec![None; tape.buffers.len()];
    for (index, step) in tape.steps.iter().enumerate() {
        for pointer in &step.pointers {
            let first = spans[pointer.buffer].as_ref().map_or(index, |span| *span.start());
            spans[pointer.buffer] = Some(first..=index);
        }
    }
    spans
}

/// For each table that the frame uses, the buffer with its count. Takes the needless copies of counts off the tape.
fn settle_blob_counts(tape: &mut Tape, is_output: &[bool]) -> Vec<Option<usize>> {
    let (spans, mut needless) = (spans(tape), BTreeSet::new());
    let counts = tape.tables.iter().map(|table| {
        let is_used = is_output[table.buffer]
            || tape.buffers[table.buffer].role == Role::Existing
            || spans[table.buffer].as_ref().is_some_and(|span| *span.end() > table.count_step);
        let (buffer, takes_copy) = blobs::buffer_with_count(tape, table);
        needless.extend((!(is_used && takes_copy)).then_some(table.count_step));
        is_used.then_some(buffer)
    });
    let counts = counts.collect();
    let steps = std::mem::take(&mut tape.steps).into_iter().enumerate();
    tape.steps = steps.filter(|(index, _)| !needless.contains(index)).map(|(_, step)| step).collect();
    counts
}

impl Schedule {
    /// Each output is all of an input's storage, or of one that the tape made.
    pub fn new(
        mut tape: Tape,
        inputs: &[ArrayRef],
        outputs: &[Output<ArrayRef>],
        replay_hooks: Vec<Arc<dyn ReplayHook>>,
    ) -> Result<Self> {
        ensure!(
            !(tape.steps.is_empty() && outputs.is_empty()),
            InvalidArgument,
            "nothing was recorded; make calls on the client, and name their results with keel_record_output"
        );
        for step in &tape.steps {
            if let Action::Launch { program, .. } = &step.action {
                program.get()?;
            }
        }
        let buffer_of = |tape: &Tape, array: &ArrayRef| tape.find(&array.storage).expect("the tape made it");
        let mut is_output = vec![false; tape.buffers.len()];
        outputs.iter().for_each(|output| is_output[buffer_of(&tape, &output.place)] = true);
        let count_buffers = settle_blob_counts(&mut tape, &is_output);
        let spans = spans(&tape);

        let mut frame = FramePlacer { buffers: &tape.buffers, places: vec![None; tape.buffers.len()], bytes: 0 };
        let mut download_bytes = 0;
        let mut download = |buffer: usize, bytes: usize| {
            let offset = frame.place(buffer);
            download_bytes = offset.saturating_add(bytes).max(download_bytes);
            offset
        };
        for output in outputs.iter().filter(|output| !output.stays_on_device) {
            download(buffer_of(&tape, &output.place), output.place.layout.bytes());
        }
        let blob_counts = tape.tables.iter().zip(count_buffers).map(|(table, buffer)| {
            buffer.map(|buffer| BlobCount { offset: download(buffer, COUNT_BYTES), rows: table.rows })
        });
        let blob_counts = blob_counts.collect();

        let output_numbers = outputs.iter().enumerate().map(|(number, output)| (output.name.clone(), number)).collect();
        let outputs = outputs.iter().map(|Output { name, place: array, stays_on_device }| {
            let buffer = buffer_of(&tape, array);
            let place = Field { offset: frame.place(buffer), layout: array.layout };
            (Output { name: name.clone(), place, stays_on_device: *stays_on_device }, tape.buffers[buffer].origin)
        });
        let outputs = outputs.collect();

        let mut by_value = vec![Vec::new(); tape.buffers.len()];
        for (index, step) in tape.steps.iter().enumerate() {
            step.values.iter().for_each(|value| by_value[value.buffer].push((index, value.at)));
        }
        let inputs = inputs.iter().map(|array| {
            let buffer = buffer_of(&tape, array);
            Input {
                field: Field { offset: frame.place(buffer), layout: array.layout },
                by_value: std::mem::take(&mut by_value[buffer]),
                is_in_memory: spans[buffer].is_some() || is_output[buffer],
                // Whoever gets an output on the device may write to it.
                is_written: tape.buffers[buffer].last_write.is_some() || is_output[buffer],
            }
        });
        let inputs = inputs.collect();

        let FramePlacer { mut places, bytes: frame_bytes, .. } = frame;
        let existing = place_existing(&tape.buffers, &spans, &mut places);
        let temporary_bytes = place_temporaries(&tape.buffers, &spans, &mut places);
        Ok(Self {
            steps: tape.steps,
            places,
            inputs,
            outputs,
            output_numbers,
            blob_counts,
            existing,
            replay_hooks,
            frame_bytes,
            download_bytes,
            temporary_bytes,
        })
    }

    /// Holds the arrays that had memory before the recording.
    pub fn lease_existing<'a>(&'a self, call: &'a Call) -> Result<Lease<'a>> {
        let operands = self.existing.iter().map(|(storage, access)| Operand { storage, access: *access });
        let mut lease = Lease::new(call.queue());
        let acquired = lease.acquire_sorted(call.memory(), operands);
        acquired.map(|()| lease).map_err(|error| error.about("an array that the pipeline was recorded with"))
    }

    fn find_output(&self, name: &str) -> Result<&(Output<Field>, Origin)> {
        self.output_numbers.get(name).map(|number| &self.outputs[*number]).ok_or_else(|| {
            let known = text::short_listing(self.outputs.iter().map(|(output, _)| &output.name));
            error!(InvalidArgument, "the pipeline has no output '{name}'; it has: {known}")
        })
    }

    pub fn output(&self, name: &str) -> Result<&Output<Field>> {
        self.find_output(name).map(|(output, _)| output)
    }

    /// The count of the table that the output is, or was computed from.
    pub fn blob_count(&self, name: &str) -> Result<BlobCount> {
        let origin = self.find_output(name)?.1;
        ensure!(
            origin != Origin::SeveralTables,
            InvalidArgument,
            "output '{name}' comes from several tables of blobs, so it has no single count; make each count an output"
        );
        let count = if let Origin::Table(table) = origin { self.blob_counts[table] } else { None };
        count.ok_or_else(|| {
            error!(
                InvalidArgument,
                "output '{name}' is not a table of blobs that the pipeline fills, nor computed from one"
            )
        })
    }
}

/// Numbers the buffers from before the recording that a step uses, and returns them.
fn place_existing(
    buffers: &[Buffer],
    spans: &[Option<RangeInclusive<usize>>],
    places: &mut [Option<BufferLocation>],
) -> Vec<(StorageRef, Access)> {
    let mut used: Vec<_> =
        (0..buffers.len()).filter(|index| buffers[*index].role == Role::Existing && spans[*index].is_some()).collect();
    used.sort_by_key(|index| buffers[*index].storage.as_ptr());
    used.iter().enumerate().for_each(|(number, index)| places[*index] = Some(BufferLocation::Existing(number)));
    let access = |buffer: &Buffer| if buffer.last_write.is_some() { Access::ReadWrite } else { Access::Read };
    used.into_iter().map(|index| (buffers[index].storage.clone(), access(&buffers[index]))).collect()
}

/// Packs the buffers that a step uses and that have no place yet. Returns their block's size.
fn place_temporaries(
    buffers: &[Buffer],
    spans: &[Option<RangeInclusive<usize>>],
    places: &mut [Option<BufferLocation>],
) -> usize {
    let unplaced = (0..buffers.len()).filter(|index| places[*index].is_none());
    let need = |index: usize| Some((index, Need { bytes: room_for(&buffers[index]), steps: spans[index].clone()? }));
    let (temporaries, needs): (Vec<usize>, Vec<Need>) = unplaced.filter_map(need).unzip();
    let (offsets, bytes) = packing::pack(&needs);
    temporaries
        .into_iter()
        .zip(offsets)
        .for_each(|(buffer, offset)| places[buffer] = Some(BufferLocation::Temporary(offset)));
    bytes
}
