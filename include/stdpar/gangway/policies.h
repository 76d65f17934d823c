// The execution policies.
#pragma once

#include <type_traits>

namespace std {
namespace execution {
inline namespace __gangway_policies {

class sequenced_policy {};
class unsequenced_policy {};
class parallel_policy {};
class parallel_unsequenced_policy {};

inline constexpr sequenced_policy seq{};
inline constexpr unsequenced_policy unseq{};
inline constexpr parallel_policy par{};
inline constexpr parallel_unsequenced_policy par_unseq{};

} // namespace __gangway_policies
} // namespace execution

namespace __gangway {

template <class _Type, class... _Others>
inline constexpr bool __is_among = (is_same_v<_Type, _Others> || ...);

template <class _Policy>
inline constexpr bool __is_parallel =
    __is_among<_Policy, execution::parallel_policy, execution::parallel_unsequenced_policy>;

} // namespace __gangway

template <class _Type>
inline constexpr bool is_execution_policy_v =
    __gangway::__is_parallel<_Type> ||
    __gangway::__is_among<_Type, execution::sequenced_policy, execution::unsequenced_policy>;

template <class _Type>
struct is_execution_policy : bool_constant<is_execution_policy_v<_Type>> {};

} // namespace std
