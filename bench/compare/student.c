#include "compare/student.h"

#include <math.h>

/* The chance that |t| is under sqrt(freedom) * tan(angle). For whole degrees of freedom it is a
 * finite sum of powers of the angle's cosine. */
static double chance_within(double angle, size_t freedom)
{
    const double cosine = cos(angle);
    double sum = 0, term = freedom % 2 ? cosine : 1;
    for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return freedom % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
}

double student_limit(double chance, size_t freedom)
{
    double low = 0, high = M_PI_2;
    for (int halvings = 0; halvings < 40; halvings++) {
        const double angle = (low + high) / 2;
        *(1 - chance_within(angle, freedom) > chance ? &low : &high) = angle;
    }
    return sqrt((double)freedom) * tan(high);
}
