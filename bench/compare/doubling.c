#include "compare/doubling.h"

#include "base/text.h"

void doubling_add(struct doubling *doubling, const struct row_summary *now,
                  const struct row_summary *base, const char *base_name, double offset_us)
{
    const double us = row_summary_us(now, offset_us), mean_us = row_summary_mean_us(now, offset_us);
    const double medians = us / row_summary_us(base, offset_us);

    /* The mean is the noisier of the two, so it counts only where the median misses half of the
     * time. */
    const double means =
        mean_us >= DOUBLING_FACTOR * us ? mean_us / row_summary_mean_us(base, offset_us) : 0;
    if (fmax(medians, means) > doubling->ratio)
        *doubling = (struct doubling){fmax(medians, means), means > medians, base_name};
}

bool doubling_found(const struct doubling *doubling, double threshold)
{
    return doubling->ratio >= DOUBLING_FACTOR && doubling->ratio > 1 + threshold;
}

char *doubling_text(const struct doubling *doubling)
{
    return text_format("its %s is %.2fx that of %s", doubling->of_means ? "mean" : "time",
                       doubling->ratio, doubling->base);
}
