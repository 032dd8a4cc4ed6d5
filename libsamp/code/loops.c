/* Dominators by Lengauer and Tarjan's simple method, and then loops from the inside out,
 * each collapsed into its header. Nothing recurses, as a graph can be as deep as it is
 * big. */
#include "code/loops.h"

/* Nodes are blocks, numbered from 1 in depth-first order. Node 0 stands above the entry,
 * and above any code that the entry does not reach. */
struct node {
    uint32_t block, parent, root;
    uint32_t next_edge; /* in the depth-first search */
    uint32_t arrivals;  /* a list */
    uint32_t semi, dominator;
    uint32_t ancestor, best;    /* in the forest of the nodes that are done */
    uint32_t bucket, in_bucket; /* a list of those whose semidominator it is */
    uint32_t order, size, used; /* in the tree of dominators */
    uint32_t group;             /* towards the header that it has been collapsed into */
    uint32_t header;            /* of the innermost loop around it, but for its own */
    uint32_t loop;              /* that it is the header of */
};

/* Lists are of indexes from 1, and end with 0. */
struct arrival {
    uint32_t from, next;
};

struct graph {
    const struct samp_flow *flow;
    struct node *nodes;
    struct arrival *arrivals;
    uint32_t *node_of; /* each block */
    uint32_t *stack;
    uint32_t count, arrival_count;
};

static uint32_t add_node(struct graph *g, uint32_t block, uint32_t parent)
{
    uint32_t n = ++g->count;

    g->node_of[block] = n;
    g->nodes[n] = (struct node){.block = block,
                                .parent = parent,
                                .root = parent ? g->nodes[parent].root : n,
                                .semi = n,
                                .best = n,
                                .group = n,
                                .size = 1,
                                .loop = SAMP_NONE};
    return n;
}

/* Whether the edge is to be ignored. A computed jump into an unrolled loop has many
 * targets, which would leave the loop around it without a header. Where one target falls
 * through into the next, the edge to the first stands for both. */
static bool is_shortcut(const struct samp_flow *flow, const struct samp_flow_block *from,
                        uint32_t edge)
{
    const uint32_t *to = &flow->edges.at[from->first_edge + edge];

    if (!edge || !from->jumps_indirectly || to[-1] + 1 != *to ||
        flow->blocks.at[to[-1]].link_addr <= from->link_addr)
        return false;

    const struct samp_flow_block *before = &flow->blocks.at[to[-1]];

    return before->edge_count && flow->edges.at[before->first_edge] == *to;
}

/* Numbers the blocks that `root` reaches, depth first. Edges into blocks that an earlier
 * root reached are left out: a second way into a loop would keep it from being found. */
static void search_from(struct graph *g, uint32_t root)
{
    for (uint32_t n = add_node(g, root, 0); n;) {
        struct node *node = &g->nodes[n];
        const struct samp_flow_block *block = &g->flow->blocks.at[node->block];
        uint32_t from = n;
        struct node *reached;
        uint32_t to;

        if (node->next_edge == block->edge_count) {
            n = node->parent;
            continue;
        }
        to = g->flow->edges.at[block->first_edge + node->next_edge];
        if (is_shortcut(g->flow, block, node->next_edge++))
            continue;
        if (!g->node_of[to])
            n = add_node(g, to, from);
        reached = &g->nodes[g->node_of[to]];
        if (reached->root == node->root) {
            g->arrivals[++g->arrival_count] = (struct arrival){from, reached->arrivals};
            reached->arrivals = g->arrival_count;
        }
    }
}

/* The node with the least semidominator on the path from `n` up the forest. Compresses
 * that path on the way. */
static uint32_t best_above(struct graph *g, uint32_t n)
{
    struct node *nodes = g->nodes;
    uint32_t depth = 0;

    for (uint32_t i = n; nodes[nodes[i].ancestor].ancestor; i = nodes[i].ancestor)
        g->stack[depth++] = i;
    while (depth) {
        struct node *node = &nodes[g->stack[--depth]];
        const struct node *above = &nodes[node->ancestor];

        if (nodes[above->best].semi < nodes[node->best].semi)
            node->best = above->best;
        node->ancestor = above->ancestor;
    }
    return nodes[n].best;
}

static void find_dominators(struct graph *g)
{
    struct node *nodes = g->nodes;

    for (uint32_t n = g->count; n; n--) {
        struct node *node = &nodes[n];
        struct node *parent = &nodes[node->parent];

        if (!node->parent)
            continue;
        for (uint32_t a = node->arrivals; a; a = g->arrivals[a].next) {
            uint32_t semi = nodes[best_above(g, g->arrivals[a].from)].semi;

            node->semi = SAMP_MIN(node->semi, semi);
        }
        node->in_bucket = nodes[node->semi].bucket;
        nodes[node->semi].bucket = n;
        node->ancestor = node->parent;
        for (uint32_t i = parent->bucket; i; i = nodes[i].in_bucket) {
            uint32_t best = best_above(g, i);

            nodes[i].dominator = nodes[best].semi < nodes[i].semi ? best : node->parent;
        }
        parent->bucket = 0;
    }
    for (uint32_t n = 1; n <= g->count; n++)
        if (nodes[n].parent && nodes[n].dominator != nodes[n].semi)
            nodes[n].dominator = nodes[nodes[n].dominator].dominator;
}

/* Numbers the nodes in preorder of the dominator tree. The nodes that one dominates then
 * have the `size` numbers from its `order` on, which is the test for dominance. */
static void order_by_dominators(struct graph *g)
{
    for (uint32_t n = g->count; n; n--)
        g->nodes[g->nodes[n].dominator].size += g->nodes[n].size;
    for (uint32_t n = 1; n <= g->count; n++) {
        struct node *above = &g->nodes[g->nodes[n].dominator];

        g->nodes[n].order = above->order + 1 + above->used;
        above->used += g->nodes[n].size;
    }
}

static uint32_t group_of(struct node *nodes, uint32_t n)
{
    while (nodes[n].group != n)
        n = nodes[n].group = nodes[nodes[n].group].group;
    return n;
}

static bool dominates(const struct node *above, const struct node *node)
{
    return node->order >= above->order && node->order < above->order + above->size;
}

/* Collapses into `header` all that reaches it from among the nodes that it dominates. */
static bool collapse_loop(struct graph *g, uint32_t header)
{
    struct node *nodes = g->nodes;
    bool is_loop = false;
    uint32_t depth = 0;

    g->stack[depth++] = header;
    while (depth) {
        for (uint32_t a = nodes[g->stack[--depth]].arrivals; a; a = g->arrivals[a].next) {
            uint32_t n = group_of(nodes, g->arrivals[a].from);

            if (!dominates(&nodes[header], &nodes[n]))
                continue;
            is_loop = true;
            if (n != header) {
                nodes[n].group = nodes[n].header = header;
                g->stack[depth++] = n;
            }
        }
    }
    return is_loop;
}

static bool list_loops(struct graph *g, struct samp_loops *loops)
{
    g->nodes[0].loop = SAMP_NONE;
    for (uint32_t n = g->count; n; n--)
        if (collapse_loop(g, n))
            g->nodes[n].loop = 0;
    for (uint32_t n = 1; n <= g->count; n++) {
        struct node *node = &g->nodes[n];
        uint32_t around = g->nodes[node->header].loop;
        struct samp_loop loop = {node->block, around,
                                 around == SAMP_NONE ? 1
                                                     : loops->loops.at[around].depth + 1};

        if (node->loop != SAMP_NONE) {
            around = node->loop = (uint32_t)loops->loops.count;
            if (!SAMP_PUSH(&loops->loops, loop))
                return false;
        }
        loops->innermost.at[node->block] = around;
    }
    return true;
}

samp_status samp_loops_find(struct samp_loops *loops, const struct samp_flow *flow,
                            samp_error *err)
{
    size_t count = flow->blocks.count;
    struct graph g = {.flow = flow,
                      .nodes = samp_zeroed(count + 1, sizeof *g.nodes),
                      .arrivals = samp_zeroed(flow->edges.count + 1, sizeof *g.arrivals),
                      .node_of = samp_zeroed(count, sizeof *g.node_of),
                      .stack = samp_zeroed(count, sizeof *g.stack)};
    bool ok;

    loops->loops.count = loops->innermost.count = 0;
    ok = g.nodes && g.arrivals && g.node_of && g.stack &&
         SAMP_EXTEND(&loops->innermost, count);
    if (ok) {
        if (count)
            search_from(&g, flow->entry);
        for (uint32_t block = 0; block < count; block++)
            if (!g.node_of[block])
                search_from(&g, block);
        find_dominators(&g);
        order_by_dominators(&g);
        ok = list_loops(&g, loops);
    }
    free(g.nodes);
    free(g.arrivals);
    free(g.node_of);
    free(g.stack);
    return samp_allocated(ok, err);
}

void samp_loops_free(struct samp_loops *loops)
{
    free(loops->loops.at);
    free(loops->innermost.at);
    *loops = (struct samp_loops){0};
}
