"""A profile as the sections of a page, for the HTML report and the workbench alike."""

from backcourt_offline.names import listed
from backcourt_offline.profiles import charts, tables
from backcourt_offline.profiles.preparation import PREPARATIONS
from backcourt_offline.profiles.profile import Assignment, Profile
from backcourt_offline.reports.page import Report

MOST_MEMBERS = 150
"""Named for each cluster. The spreadsheet has everyone."""


def profile_report(profile: Profile, assignment: Assignment | None = None) -> Report:
    """The whole report."""
    page = Report("Athlete profiles", profile.athletes.source)
    add_overview(page, profile)
    if assignment:
        add_assignment(page, profile, assignment)
    add_types(page, profile, assignment)
    add_comparison(page, profile)
    page.section("Members", "The most typical of each cluster first.")
    members = [(c.number, listed(c.members, MOST_MEMBERS)) for c in profile.clusters]
    page.table(("Cluster", "Athletes"), members)
    return page


def add_overview(page: Report, profile: Profile) -> None:
    """The choice, how far to trust it, and what was left out."""
    page.facts(
        {
            "Athletes": f"{len(profile.athletes.names):,}",
            "Features": len(profile.athletes.features),
            "Clusters": len(profile.clusters),
            "Preparation": profile.candidate.preparation,
            "Algorithm": profile.candidate.algorithm,
        }
    )
    page.text(profile.verdict, notice=True)
    if notes := tables.notes(profile):
        page.table(("About the data",), [(note,) for note in notes])


def add_types(page: Report, profile: Profile, assignment: Assignment | None = None) -> None:
    """Each cluster in words, on the map and in real units."""
    page.section("Types", "What most sets each cluster apart from the whole table.")
    page.table(*tables.cluster_table(profile))
    page.figure(charts.map_chart(profile, assignment), caption="PCA map", height=440)
    page.table(*tables.centre_table(profile), caption="Centres, in real units")


def add_comparison(page: Report, profile: Profile) -> None:
    """All candidates, the elbow and the dendrogram."""
    page.section("Comparison", tables.HOW_TO_COMPARE)
    page.table(*tables.comparison_table(profile), digits=3)
    steps = [
        (name, PREPARATIONS[name].steps, prepared.points.shape[1], prepared.elbow)
        for name, prepared in profile.comparison.prepared.items()
    ]
    page.table(("Preparation", "Steps", "Dimensions", "Elbow"), steps)
    page.section("How many clusters", f"After the preparation {profile.candidate.preparation}.")
    page.figure(charts.elbow_chart(profile), caption="Elbow", width="third", height=380)
    tree = charts.dendrogram_chart(profile)
    page.figure(tree, caption="Dendrogram", width="two-thirds", height=380)


def add_assignment(page: Report, profile: Profile, assignment: Assignment) -> None:
    """A new athlete's cluster, radar and gauges."""
    page.section(
        tables.assignment_title(profile, assignment),
        f"Most alike: {listed(assignment.most_alike)}. Blue is the new athlete and amber the "
        "centre, on scales from the table's lowest value to its highest.",
    )
    if assignment.notes:
        page.text(" ".join(assignment.notes), notice=True)
    page.figure(charts.radar_chart(profile, assignment), height=420, width="half")
    page.table(*tables.assignment_table(profile, assignment), width="half")
    for feature in assignment.values:
        gauge = charts.gauge_chart(profile, assignment, feature)
        page.figure(gauge, caption=feature, height=130, width="quarter")
