#pragma once

#include "app/window/job_lane.h"

namespace wa {

class ElementPage;
class ViewModel;

/// Answers an ElementPage in the background: listing a global element's threads costs a whole run.
class ElementFacts : public QObject {
public:
    ElementFacts(const ViewModel& model, ElementPage& page, Activity& activity);

private:
    JobLane m_lane;
};

} // namespace wa
