// Scan and reduce across a workgroup, in the order of THREAD and with the same grouping on every
// run. Before including this, define
//
// GROUP_NAME      a prefix for what is declared here
// GROUP_VALUE     uint or a uvec
// GROUP_COMBINE   an associative function of two values, which need not be commutative
// GROUP_IDENTITY  the value that changes no other
// GROUP_IS_SUM    optionally, whether those are just the addition of uints
//
// or, for a sum of uints, only GROUP_NAME. They are undefined again at the end, so the file can be
// included once for each operator. It declares
//
//     Value NAME_scan(Value value, out Value total)    exclusive
//     Value NAME_reduce(Value value)                   every thread gets the total
//
// The whole workgroup must call them together, and pass a barrier between two calls of one NAME.

#ifndef GROUP_VALUE
#define GROUP_VALUE uint
#define GROUP_COMBINE add
#define GROUP_IDENTITY 0u
#define GROUP_IS_SUM 1
#endif
#ifndef GROUP_IS_SUM
#define GROUP_IS_SUM 0
#endif

// A team is a subgroup, or neighbouring threads that stand in for one through shared memory.
#ifndef TEAM_SIZE
#if SUBGROUP_SIZE
#define TEAM_SIZE uint(SUBGROUP_SIZE)
#else
#define TEAM_SIZE 16u
#endif
#define TEAMS (uint(THREADS) / TEAM_SIZE)
#define GROUP_OWN(suffix) PASTE(GROUP_NAME, suffix)
#endif

shared GROUP_VALUE GROUP_OWN(_team_totals)[TEAMS];
#if !SUBGROUP_SIZE
shared GROUP_VALUE GROUP_OWN(_values)[THREADS];
#endif

// Gives what comes before the thread in its team, and shares each team's total.
GROUP_VALUE GROUP_OWN(_scan_teams)(GROUP_VALUE value)
{
    uint lane = THREAD % TEAM_SIZE;
#if !SUBGROUP_SIZE
    GROUP_OWN(_values)[THREAD] = value;
    barrier();
    GROUP_VALUE before = GROUP_IDENTITY;
    [[unroll]] for (uint i = 0u; i < TEAM_SIZE - 1u; i++) {
        GROUP_VALUE more = GROUP_COMBINE(before, GROUP_OWN(_values)[THREAD - lane + i]);
        before = i < lane ? more : before;
    }
    value = GROUP_COMBINE(before, value);
#elif GROUP_IS_SUM
    uint before = subgroupExclusiveAdd(value);
    value += before;
#else
    [[unroll]] for (uint step = 1u; step < TEAM_SIZE; step *= 2u) {
        GROUP_VALUE more = GROUP_COMBINE(subgroupShuffleUp(value, step), value);
        value = lane >= step ? more : value;
    }
    GROUP_VALUE before = subgroupShuffleUp(value, 1u);
    before = lane > 0u ? before : GROUP_IDENTITY;
#endif
    if (lane == TEAM_SIZE - 1u)
        GROUP_OWN(_team_totals)[THREAD / TEAM_SIZE] = value;
    barrier();
    return before;
}

#if SUBGROUP_SIZE * SUBGROUP_SIZE >= THREADS && GROUP_IS_SUM

// Each subgroup adds up the teams' totals, one to a lane, which takes the fewest registers.
uint GROUP_OWN(_lanes_total)()
{
    return gl_SubgroupInvocationID < TEAMS ? GROUP_OWN(_team_totals)[THREAD % TEAMS] : 0u;
}

uint GROUP_OWN(_scan)(uint value, out uint total)
{
    uint in_team = GROUP_OWN(_scan_teams)(value), team_total = GROUP_OWN(_lanes_total)();
    total = subgroupAdd(team_total);
    return in_team + subgroupAdd(gl_SubgroupInvocationID < gl_SubgroupID ? team_total : 0u);
}

uint GROUP_OWN(_reduce)(uint value)
{
    value = subgroupAdd(value);
    if (subgroupElect())
        GROUP_OWN(_team_totals)[gl_SubgroupID] = value;
    barrier();
    return subgroupAdd(GROUP_OWN(_lanes_total)());
}

#else

GROUP_VALUE GROUP_OWN(_scan)(GROUP_VALUE value, out GROUP_VALUE total)
{
    GROUP_VALUE in_team = GROUP_OWN(_scan_teams)(value), before_team = GROUP_IDENTITY;
    total = GROUP_OWN(_team_totals)[0];
    [[unroll]] for (uint team = 1u; team < TEAMS; team++) {
        before_team = team == THREAD / TEAM_SIZE ? total : before_team;
        total = GROUP_COMBINE(total, GROUP_OWN(_team_totals)[team]);
    }
    return GROUP_COMBINE(before_team, in_team);
}

GROUP_VALUE GROUP_OWN(_reduce)(GROUP_VALUE value)
{
    GROUP_VALUE total;
    GROUP_OWN(_scan)(value, total);
    return total;
}

#endif

#undef GROUP_NAME
#undef GROUP_VALUE
#undef GROUP_COMBINE
#undef GROUP_IDENTITY
#undef GROUP_IS_SUM
