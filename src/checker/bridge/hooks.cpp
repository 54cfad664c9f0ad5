#include "checker/bridge/hooks.hpp"

#include <algorithm>

namespace plumbline::bridge {

const Hooks& hooks_of(const contracts::Library* library) {
  return **std::ranges::find(all_hooks, library, &Hooks::library);
}

Observer find_observer(std::string_view symbol) {
  static const Observers& all = *[] {
    auto* observers = new Observers;
    for (const Hooks* hooks : all_hooks)
      if (hooks->add_observers != nullptr) hooks->add_observers(*observers);
    return observers;
  }();
  const auto found = all.find(symbol);
  return found == all.end() ? nullptr : found->second;
}

void add_workspace_sizes(Arguments& arguments, bool ask) {
  const contracts::Routine& query = *arguments.routine->size_query;
  const std::size_t first = arguments.list.size();
  std::array<Index, 2> sizes{};  // Little-endian, so an int fits as well as a size_t.
  for (const contracts::Parameter& parameter : query.parameters)
    if (parameter.name.ends_with(".needed"))
      arguments.list.push_back({{.name = parameter.name, .measure = contracts::Measure::workspace},
                                integer(&sizes.at(arguments.list.size() - first))});
  if (!ask || hooks_of(query.library).ask_size(query, arguments) != 0) sizes = {};
  for (std::size_t i = first; i < arguments.list.size(); ++i) arguments.list[i].value = sizes[i - first];
}

}  // namespace plumbline::bridge
