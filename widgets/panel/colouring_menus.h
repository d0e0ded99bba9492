#pragma once

class QMenu;

namespace wa {

class ViewModel;

/// The colourings of the Threads view. Those that need a recording are disabled without one.
void fillThreadColourings(QMenu& menu, ViewModel& model);
/// The colourings of the Memory view, and the buffers that it can show alone.
void fillMemoryColourings(QMenu& menu, ViewModel& model);

/// Moves on to the next colouring that the result allows.
void nextThreadColouring(ViewModel& model);
void nextMemoryColouring(ViewModel& model);

void toggleIsometric(ViewModel& model);

const char* threadColouringName(const ViewModel& model);
const char* memoryColouringName(const ViewModel& model);

} // namespace wa
