#include "app/window/element_facts.h"

#include "gpu/sim/run.h"
#include "widgets/panel/controls.h"
#include "widgets/panel/element_page.h"
#include "widgets/panel/view_model.h"

namespace wa {

ElementFacts::ElementFacts(const ViewModel& model, ElementPage& page, Activity& activity) : m_lane(activity) {
    connect(&page, &ElementPage::cleared, &m_lane, &JobLane::cancel);
    connect(
        &page, &ElementPage::factsNeeded, this,
        [&](ElementId id, std::uint64_t block, std::size_t mostListed) {
            m_lane.start("Finding an element's threads", [=, &page, result = model.result()](
                                                             const JobLane::Ticket& ticket) {
                const Buffer& buffer = *result->buffer(id.buffer);
                const auto element = static_cast<std::uint64_t>(id.element);
                // Shared memory does not outlive its block.
                if (buffer.space != Space::Shared) {
                    std::vector<std::byte> before(buffer.element.bytes), after(buffer.element.bytes);
                    sim::readInitial(*result->prediction->memory, id.buffer, buffer.offsetOf(element),
                                     before);
                    sim::read(*result->prediction->memory, id.buffer, buffer.offsetOf(element), after);
                    ticket.post([&page, from = qt(formatValue(buffer.element, before)),
                                 to = qt(formatValue(buffer.element, after))] { page.showValues(from, to); });
                }
                ticket.post([&page, touchers = findTouchers(*result->job(), *result->prediction, id.buffer,
                                                            element, block, mostListed, ticket.stop())] {
                    page.showTouchers(touchers);
                });
            });
        });
}

} // namespace wa
