# A node that went on running could load jars of two releases.
- name: Stop the node
  ansible.builtin.systemd: {name: keelson, state: stopped}
  when: keelson_host.stamp != ''

- name: Install the package
  ansible.builtin.apt: {deb: /var/cache/keelson.deb, allow_downgrade: true, install_recommends: false}

- name: Write the settings
  ansible.builtin.template: {src: "{{ item }}.j2", dest: "/etc/keelson/{{ item }}", group: keelson, mode: "0640"}
  loop: [node.properties, jvm.options]
